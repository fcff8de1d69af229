from bench.verify.alarms import main

if __name__ == "__main__":
    raise SystemExit(main())
