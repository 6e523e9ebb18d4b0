"""`python -m pincite_streams` is the `pincite` command."""

from pincite_streams.cli import main

if __name__ == "__main__":
    main()
