from foreknow.cli.forge import main

raise SystemExit(main())
