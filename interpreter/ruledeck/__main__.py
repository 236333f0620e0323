"""`python -m ruledeck` is the `ruledeck` command."""

from ruledeck.ui.cli import main

if __name__ == "__main__":
    main()
