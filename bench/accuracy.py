from bench.commit.accuracy import main

if __name__ == "__main__":
    raise SystemExit(main())
