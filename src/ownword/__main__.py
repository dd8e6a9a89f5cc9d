from ownword.cli import main

main()
