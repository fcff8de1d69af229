from bench.ui.design_replay import main

if __name__ == "__main__":
    raise SystemExit(main())
