# Your .gitlab-ci.yml. A merge request plans what it affects, and the default branch plans and applies everything.
include:
  - local: ci/gitlab/setup.yml

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

select:
  extends: .terrane
  stage: build
  variables:
    GIT_DEPTH: "0"
  script:
    - |
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        set -- --filter "...[$CI_MERGE_REQUEST_DIFF_BASE_SHA]"
      else
        set -- --apply --environment production
      fi
      terrane ci gitlab --working-dir live --jobs 4 --setup ci/gitlab/setup.yml "$@" > units.yml
  artifacts:
    paths: [units.yml]

units:
  stage: deploy
  resource_group: terrane-$CI_COMMIT_REF_SLUG
  trigger:
    strategy: depend
    include:
      - artifact: units.yml
        job: select
