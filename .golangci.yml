version: "2"

linters:
  default: standard
  settings:
    staticcheck:
      # Emitters are written in the IR's vocabulary.
      dot-import-whitelist:
        - github.com/mach/mach/internal/jit/ir

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
