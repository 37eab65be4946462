"""The script to give spark-submit. `sakiyomi submit-script` prints its path."""

import sys

if __name__ == "__main__":
    # Python puts this folder first on the path, where our modules could hide others.
    del sys.path[0]
    from sakiyomi.jobs.cli.main import main

    sys.exit(main())
