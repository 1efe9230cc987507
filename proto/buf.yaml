version: v2
modules:
  - path: .
    excludes:
      - standard
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
