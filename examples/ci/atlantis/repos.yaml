# The server's --repo-config. Its image needs terrane and the engine.
repos:
  - id: /.*/
    allowed_overrides: [workflow]
    pre_workflow_hooks:
      - run: terrane ci atlantis > atlantis.yaml
workflows:
  terrane:
    plan:
      steps:
        - run: terrane run --non-interactive --tf-forward-stdout -- plan -no-color -input=false -out "$PLANFILE"
    apply:
      steps:
        - run: terrane run --non-interactive --tf-forward-stdout -- apply -no-color -input=false "$PLANFILE"
