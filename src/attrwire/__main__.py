"""`python -m attrwire`."""

from .cli import main

raise SystemExit(main())
