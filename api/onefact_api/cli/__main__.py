from onefact_api.cli import main

main()
