# The checks that analyse the code of every dependency, which takes minutes.
version: "2"

run:
  build-tags: [conformance, install]

linters:
  default: none
  enable: [staticcheck]
  settings:
    staticcheck:
      checks: [SA4017, SA4018, SA4023, SA5012, S1011]
