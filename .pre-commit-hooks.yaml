# They use the terrane on PATH.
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
- id: terrane-check
  name: terrane check
  entry: terrane check
  language: system
  files: \.(hcl|tf|tofu|tfvars)(\.json)?$
  pass_filenames: false
