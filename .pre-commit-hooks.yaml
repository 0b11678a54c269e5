- id: precfix
  name: precfix
  description: Suggests the fixes that this code base has made before, on the staged lines.
  # Install it first: pre-commit cannot build one member of a Cargo workspace.
  language: system
  entry: precfix check --staged
  types: [java]
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
- id: precfix-fix
  name: precfix --fix
  description: The same, and applies the fixes on disk. Add them, and commit again.
  language: system
  entry: precfix check --staged --fix
  types: [java]
  pass_filenames: false
  require_serial: true
  stages: [pre-commit]
