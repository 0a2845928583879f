"""``python -m asrlm``."""

from asrlm.cli.main import main

main()
