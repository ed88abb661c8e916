from wordbreadth.cli.main import main

main()
