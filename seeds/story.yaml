# What the three owners of the example brain have learned, as changes for `changeApply`.
# "$name" stands for the first record of the change that has that name.

- name: call
  owner: vertrieb
  steps:
    - originalArchive:
        title: Anruf der Brauerei Musterbräu
        happenedAt: "2026-10-05"
        text: |
          Brauerei: Zum Hoffest war der Shop zwei Stunden lang sehr langsam.
          Vertrieb: Das lag am Tarif Nest. Mit Horst hätten Sie mehr Luft.
          Brauerei: Dann wechseln wir. Rechnungen bitte immer als PDF.
- name: invoices
  owner: vertrieb
  steps:
    - memoryStore:
        text: Musterbräu möchte Rechnungen immer als PDF.
        how: TOLD
        sources: [$call]
        happenedAt: "2026-10-05"
- owner: vertrieb
  steps:
    - entityCreate: {name: Musterbräu, aliases: [Brauerei Musterbräu]}
    - entitySummarize:
        entity: Musterbräu
        text: Brauerei mit Onlineshop, seit Oktober im Tarif Horst. Lastspitze im Mai.
        sources: ["vertrieb/kunden/musterbraeu#^vertrag", $invoices]

- name: first_drill
  owner: ops
  steps:
    - memoryStore:
        text: The restore drill slowed down while the nightly backup was running.
        about: EXPERIENCE
        happenedAt: "2026-09-09"
- name: second_drill
  owner: ops
  steps:
    - memoryStore:
        text: A customer's restore at 01:30 UTC took three times as long as usual.
        happenedAt: "2026-10-21"
- owner: ops
  steps:
    - beliefForm:
        text: Restores are slow while the nightly backup runs.
        confidence: 0.8
        evidence: [$first_drill, $second_drill]
    - memoryStore:
        text: The gateway's configuration sets the burst size to 40 requests.
        sources: ["file:gateway/limits.yaml"]
    - workItemOpen: {text: Move the restore drill away from the backup window.}
    - journalAppend:
        task: Find out why a restore was slow.
        done: Compared it with the drill of September.
        decision: Start no restore between 01:00 and 03:00 UTC, unless it is urgent.
    - gapMark: {since: "2026-08-03", until: "2026-08-09", reason: The agent was switched off.}

- owner: support
  steps:
    - memoryStore:
        text: A customer back from two weeks of holiday can still undo a delete from its first day.
        kind: INFERENCE
        sources: ["support/restores#^window"]
    - lessonLearn:
        text: Name the time zone with every time of day.
        trigger: when asking when data was last good
        correction: A restore went back to the wrong night, because the customer meant local time.
- owner: support
  reason: Customers do not know what a drill is.
  steps:
    - proposalCreate:
        ref: "ops/backups#^drill"
        text: Each Wednesday a job tests the backups by restoring five random volumes.
