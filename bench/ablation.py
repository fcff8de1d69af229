from bench.commit.ablation import main

if __name__ == "__main__":
    raise SystemExit(main())
