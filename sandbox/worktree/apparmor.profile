# Ubuntu 24.04 and later give user namespaces only to programs with a profile.
# This one allows them to skilltest, and confines nothing.
abi <abi/4.0>,

profile skilltest "/usr/bin/skilltest" flags=(unconfined) {
  userns,
}
