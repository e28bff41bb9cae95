"""Run the command line as `python -m nbkit`."""

import sys

from nbkit.cli.main import main

sys.exit(main())
