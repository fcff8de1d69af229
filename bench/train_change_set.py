from bench.change_set.train import main

if __name__ == "__main__":
    raise SystemExit(main())
