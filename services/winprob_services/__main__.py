from winprob_services.cli.main import main

main()
