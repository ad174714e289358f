from iter_expand.cli import main

raise SystemExit(main())
