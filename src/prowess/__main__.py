from prowess.cli import main

main()
