name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    env:
      FFPOOL_CACHE: /var/cache/ffpool
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git make zstd
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /var/cache/ffpool
          key: kernels-${{ hashFiles('tools/vm/**') }}
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-logs
          path: build/test-logs
