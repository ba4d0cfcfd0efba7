# Every job extends this. The image needs terrane, the engine and git. Sign in to your cloud in a before_script.
.terrane:
  image: $CI_REGISTRY_IMAGE/terrane
