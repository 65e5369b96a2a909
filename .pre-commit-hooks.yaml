- id: ukembed
  name: ukembed
  description: Verifies the changed files of a catalog of MLIR microkernels.
  # pre-commit builds the wheel from its clone of this repository, and installs it with the pinned IREE.
  language: python
  additional_dependencies: [".[iree]"]
  entry: ukembed verify --format short
  # The catalog's folder comes first, and `--only` last: the changed files follow it.
  args: [ukernels, --only]
  files: (\.mlir|\.mlirbc|(^|/)ukembed\.toml)$|(^|/)test/
  # One call reads the catalog once, and uses every core.
  require_serial: true
