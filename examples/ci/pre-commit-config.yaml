# Your .pre-commit-config.yaml. The hooks use the terrane on PATH.
repos:
  - repo: local
    hooks:
      - id: terrane-fmt
        name: terrane hcl fmt
        entry: terrane hcl fmt
        language: system
        files: \.hcl$
        pass_filenames: false
      - id: terrane-validate
        name: terrane hcl validate
        entry: terrane hcl validate
        language: system
        files: \.hcl$
        pass_filenames: false
