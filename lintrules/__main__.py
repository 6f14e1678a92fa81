"""`python -m lintrules`."""

import sys

from lintrules.cli import main

sys.exit(main())
