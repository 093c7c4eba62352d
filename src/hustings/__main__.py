"""``python -m hustings``."""

from hustings.cli.main import main

main()
