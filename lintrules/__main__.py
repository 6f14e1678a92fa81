"""`python -m lintrules`."""

import sys

# Python puts the working folder first, and so would run the checked project's `json.py`.
if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
    del sys.path[0]

from lintrules.cli import main

sys.exit(main())
