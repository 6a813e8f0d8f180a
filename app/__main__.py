"""`python -m backpath`, for when the `backpath` command is not on the PATH."""

from .cli import main

if __name__ == "__main__":
    main()
