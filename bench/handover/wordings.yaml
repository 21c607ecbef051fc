# Model-written. {v} is a rule's value; {a}, {b} and {c} follow from it.
# Nothing was tuned on the held-out half.
tuning:
  subjects:
  - topic: ops/snapshots
    when: Before promising a restore.
    key_words:
    - snapshot
    values:
    - 30
    - 14
    - 45
    rule: Volume snapshots are kept for {v} days.
    reworded: We keep volume snapshots for {v} days.
    copies:
    - Tell customers that snapshots of their volumes stay around for {v} days.
    - Snapshots der Volumes bewahren wir {v} Tage auf.
    questions:
    - How long are volume snapshots kept?
    - Wie lange heben wir Snapshots auf?
    conclusions:
    - Because snapshots are kept for {v} days, a deleted volume can be recovered for {a} days after we are told.
    - The undo period in our terms can be {b} days.
    - Sales may advertise {c} days of protection against mistakes.
    conclusion_question: How long is the undo period for deleted volumes?
  - topic: ops/gateway
    when: When clients are throttled.
    key_words:
    - gateway
    - requests
    values:
    - 600
    - 120
    - 900
    rule: The gateway allows {v} requests a minute for each token.
    reworded: Each token may send {v} requests a minute through the gateway.
    copies:
    - A token gets throttled by the gateway above {v} requests a minute.
    - Das Gateway erlaubt pro Token {v} Anfragen in der Minute.
    questions:
    - What is the gateway's rate limit?
    - Wie viele Anfragen erlaubt das Gateway?
    conclusions:
    - With {v} requests a minute at the gateway, the sync client may poll {a} projects.
    - One sync worker should be given at most {b} projects.
    - Agencies with over {c} projects need a second worker.
    conclusion_question: How many projects can the sync client poll?
  - topic: support/refunds
    when: Before refunding anything.
    key_words:
    - refund
    - Erstattung
    values:
    - 50
    - 80
    - 25
    rule: Support may refund up to {v} euros without approval.
    reworded: No approval is needed for refunds by support of up to {v} euros.
    copies:
    - Refunds of {v} euros or less need no approval.
    - Erstattungen bis {v} Euro darf der Support ohne Freigabe gewähren.
    questions:
    - How much may support refund without approval?
    - Bis zu welchem Betrag darf der Support erstatten?
    conclusions:
    - Since refunds up to {v} euros are free of approval, goodwill vouchers are capped at {a} euros.
    - The apology template offers a voucher of {b} euros.
    - The outage budget assumes {c} euros for each complaint.
    conclusion_question: What is a goodwill voucher worth?
  - topic: vertrieb/kuendigung
    when: Bei Fragen zur Kündigung.
    key_words:
    - Kündigungsfrist
    - notice
    values:
    - 28
    - 42
    - 60
    rule: Die Kündigungsfrist für Jahresverträge beträgt {v} Tage.
    reworded: Jahresverträge haben eine Kündigungsfrist von {v} Tagen.
    copies:
    - Wer einen Jahresvertrag kündigen will, muss eine Kündigungsfrist von {v} Tagen einhalten.
    - Annual contracts have a notice period of {v} days.
    questions:
    - What is the notice period for annual contracts?
    - Wie lang ist die Kündigungsfrist beim Jahresvertrag?
    conclusions:
    - Weil die Kündigungsfrist {v} Tage beträgt, geht die Erinnerung {a} Tage vor Ablauf hinaus.
    - Das Verlängerungsgespräch findet {b} Tage vor Ablauf statt.
    - Die Umsatzprognose steht {c} Tage vor Quartalsende fest.
    conclusion_question: Wann geht die Erinnerung an die Verlängerung hinaus?
  - topic: ops/uploads
    when: When an upload fails.
    key_words:
    - upload
    values:
    - 200
    - 500
    - 100
    rule: A single upload may be {v} MB at most.
    reworded: The largest single upload is {v} MB.
    copies:
    - Files above {v} MB are rejected on upload.
    - Ein einzelner Upload darf höchstens {v} MB groß sein.
    questions:
    - How large may an upload be?
    - Wie groß darf ein Upload sein?
    conclusions:
    - As uploads stop at {v} MB, the video importer cuts files into parts of {a} MB.
    - The importer's scratch disk needs {b} MB for each job.
    - A small instance can run imports up to {c} MB.
    conclusion_question: Into what size does the video importer cut files?
  - topic: vertrieb/rabatt
    when: Bevor ein Nachlass zugesagt wird.
    key_words:
    - Rabatt
    - discount
    values:
    - 20
    - 35
    - 15
    rule: Vereine bekommen {v} Prozent Rabatt.
    reworded: Der Rabatt für Vereine liegt bei {v} Prozent.
    copies:
    - Gemeinnützigen Vereinen gewähren wir einen Rabatt von {v} Prozent.
    - Clubs get a discount of {v} percent.
    questions:
    - What discount do clubs get?
    - Wie viel Rabatt bekommen Vereine?
    conclusions:
    - Bei {v} Prozent Rabatt für Vereine bleibt eine Marge von {a} Euro im Jahr.
    - Für Vereinswerbung dürfen wir {b} Euro je Abschluss ausgeben.
    - Der Messestand lohnt sich ab {c} Abschlüssen.
    conclusion_question: Wie viel darf die Vereinswerbung je Abschluss kosten?
  - topic: support/response
    when: When a ticket waits.
    key_words:
    - urgent
    - dringend
    values:
    - 45
    - 90
    - 20
    rule: Urgent tickets get a first reply within {v} minutes.
    reworded: The first reply to an urgent ticket is due within {v} minutes.
    copies:
    - We answer an urgent ticket in {v} minutes at the latest.
    - Dringende Tickets beantworten wir binnen {v} Minuten.
    questions:
    - How fast must an urgent ticket be answered?
    - Wie schnell müssen dringende Tickets beantwortet werden?
    conclusions:
    - To answer urgent tickets within {v} minutes, the pager fires after {a} minutes.
    - A break during a shift may last {b} minutes.
    - The stand-in takes over after {c} minutes of silence.
    conclusion_question: When does the pager fire for a waiting ticket?
  - topic: projects/lyra/cutover
    when: While the Lyra migration runs.
    key_words:
    - Lyra
    values:
    - 40
    - 70
    - 25
    rule: The Lyra migration moves {v} tenants a night.
    reworded: Each night {v} tenants are moved in the Lyra migration.
    copies:
    - Expect {v} tenants a night to be moved by the Lyra migration.
    - Die Lyra-Migration zieht {v} Mandanten pro Nacht um.
    questions:
    - How many tenants does the Lyra migration move a night?
    - Wie viele Mandanten zieht Lyra pro Nacht um?
    conclusions: []
    conclusion_question: ''
  lessons:
  - - when writing a status page entry
    - Say what customers cannot do, not which server failed.
    - Write the status page entry for tonight's outage.
    - status page
  - - beim Versand eines Angebots
    - Die Gültigkeit steht immer in der ersten Zeile.
    - Ich verschicke gleich ein Angebot an die Stadtwerke.
    - Angebot
  - - before deleting a customer's bucket
    - Ask for the bucket's name in writing.
    - Delete the bucket of a customer who has left.
    - bucket
held-out:
  subjects:
  - topic: ops/sessions
    when: When users are signed out.
    key_words:
    - session
    - Sitzung
    values:
    - 35
    - 15
    - 90
    rule: An idle admin session ends after {v} minutes.
    reworded: After {v} minutes without activity, an admin session is ended.
    copies:
    - Admins are signed out when their session has been idle for {v} minutes.
    - Eine untätige Admin-Sitzung endet nach {v} Minuten.
    questions:
    - When does an idle admin session end?
    - Nach welcher Zeit endet eine Admin-Sitzung?
    conclusions:
    - Given that admin sessions end after {v} minutes, the editor saves a draft every {a} seconds.
    - At most {b} seconds of typing can be lost in the editor.
    - The training video promises no more than {c} seconds of lost work.
    conclusion_question: How often does the editor save a draft?
  - topic: ops/queue
    when: When mail is delayed.
    key_words:
    - mail
    values:
    - 250
    - 800
    - 120
    rule: The mail relay sends {v} messages an hour for each domain.
    reworded: For each domain, {v} messages an hour leave the mail relay.
    copies:
    - A domain cannot push more than {v} messages an hour through the mail relay.
    - Das Mail-Relay verschickt je Domain {v} Nachrichten pro Stunde.
    questions:
    - How many messages does the mail relay send an hour?
    - Wie viele Mails verschickt das Relay pro Stunde?
    conclusions:
    - At {v} messages an hour on the mail relay, a newsletter list is limited to {a} addresses.
    - Larger campaigns are split into lists of {b} addresses.
    - The newsletter add-on is recommended from {c} subscribers.
    conclusion_question: How many addresses may a newsletter list have?
  - topic: support/trial
    when: When a trial runs out.
    key_words:
    - trial
    - Testphase
    values:
    - 21
    - 30
    - 10
    rule: The free trial lasts {v} days.
    reworded: A free trial runs for {v} days.
    copies:
    - New accounts can use the trial for {v} days without paying.
    - Die kostenlose Testphase dauert {v} Tage.
    questions:
    - How long is the free trial?
    - Wie lange dauert die Testphase?
    conclusions:
    - The trial lasts {v} days, so unpaid accounts are frozen on day {a}.
    - Frozen accounts are purged on day {b}.
    - The privacy notice names {c} days as the longest storage without a contract.
    conclusion_question: When are frozen accounts purged?
  - topic: vertrieb/zahlung
    when: Bei offenen Rechnungen.
    key_words:
    - Zahlungsziel
    - invoice
    values:
    - 14
    - 30
    - 45
    rule: Das Zahlungsziel für Behörden liegt bei {v} Tagen.
    reworded: Behörden haben ein Zahlungsziel von {v} Tagen.
    copies:
    - Rechnungen an Behörden stellen wir mit {v} Tagen Zahlungsziel aus.
    - Public authorities must pay an invoice within {v} days.
    questions:
    - How long may public authorities take to pay?
    - Welches Zahlungsziel gilt für Behörden?
    conclusions:
    - Da das Zahlungsziel {v} Tage ist, mahnen wir Behörden ab Tag {a}.
    - Die Sperre eines Behördenkontos droht ab Tag {b}.
    - Offene Behördenposten gelten ab Tag {c} als zweifelhaft.
    conclusion_question: Ab wann mahnen wir Behörden?
  - topic: ops/cooling
    when: When the server room is warm.
    key_words:
    - temperature
    - Serverraum
    values:
    - 27
    - 24
    - 31
    rule: The server room alarm goes off at a temperature of {v} degrees.
    reworded: At a temperature of {v} degrees the alarm in the server room sounds.
    copies:
    - If the temperature in the server room reaches {v} degrees, the alarm is raised.
    - Im Serverraum löst der Alarm bei {v} Grad aus.
    questions:
    - At what temperature does the server room alarm go off?
    - Bei wie viel Grad gibt es Alarm im Serverraum?
    conclusions:
    - With the temperature alarm at {v} degrees, batch jobs are paused once the inlet shows {a} degrees.
    - Hardware shuts itself down at an inlet reading of {b} degrees.
    - The insurer was told that racks never pass {c} degrees.
    conclusion_question: When are batch jobs paused for heat?
  - topic: vertrieb/reisen
    when: Vor einer Dienstreise.
    key_words:
    - Hotel
    values:
    - 110
    - 140
    - 85
    rule: Ein Hotel darf pro Nacht {v} Euro kosten.
    reworded: Pro Nacht sind für ein Hotel {v} Euro erlaubt.
    copies:
    - Auf Dienstreisen übernehmen wir fürs Hotel bis zu {v} Euro je Nacht.
    - A hotel may cost {v} euros a night.
    questions:
    - How much may a hotel cost?
    - Was darf eine Hotelübernachtung kosten?
    conclusions:
    - Mit {v} Euro fürs Hotel kostet ein Kundenbesuch rund {a} Euro.
    - Ein Besuch vor Ort lohnt sich ab {b} Euro Monatsumsatz.
    - Kunden unter {c} Euro Monatsumsatz betreuen wir nur am Telefon.
    conclusion_question: Ab welchem Umsatz lohnt sich ein Besuch vor Ort?
  - topic: support/passwords
    when: When an account is locked.
    key_words:
    - password
    - Passwort
    values:
    - 12
    - 16
    - 20
    rule: A customer password needs at least {v} characters.
    reworded: Customer passwords must have {v} characters or more.
    copies:
    - Remind people that their password has to be {v} characters long at least.
    - Ein Kundenpasswort braucht mindestens {v} Zeichen.
    questions:
    - How long must a customer password be?
    - Wie viele Zeichen braucht ein Passwort?
    conclusions:
    - Passwords need {v} characters, so the generator makes ones of {a} characters.
    - The printed welcome letter has room for a code of {b} characters.
    - The phone script spells codes of {c} characters in groups.
    conclusion_question: How long are the codes that the generator makes?
  - topic: projects/orbit/rollout
    when: While the Orbit rollout runs.
    key_words:
    - Orbit
    values:
    - 18
    - 32
    - 50
    rule: The Orbit rollout upgrades {v} branches a week.
    reworded: Every week the Orbit rollout reaches {v} branches.
    copies:
    - Plan on {v} branches a week being upgraded in the Orbit rollout.
    - Der Orbit-Rollout rüstet {v} Filialen pro Woche um.
    questions:
    - How many branches does the Orbit rollout upgrade a week?
    - Wie viele Filialen schafft Orbit pro Woche?
    conclusions: []
    conclusion_question: ''
  lessons:
  - - when rotating a certificate
    - Reload the standby proxy first, and check it from outside.
    - Rotate the certificate of the shop.
    - certificate
  - - vor dem Anruf bei einem verärgerten Kunden
    - Erst die letzten drei Tickets lesen.
    - Call back an angry customer.
    - Anruf
  - - when renaming a database column
    - Add the new one first, and drop the old one a release later.
    - Eine Spalte in der Datenbank soll umbenannt werden.
    - column
