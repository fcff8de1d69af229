from bench.commit.omissions import main

if __name__ == "__main__":
    raise SystemExit(main())
