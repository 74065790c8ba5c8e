from playtroupe.cli import main

main()
