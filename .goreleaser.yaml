# make release builds all this into dist, and scripts/release-check.sh tries it.
version: 2
project_name: skilltest

env:
  - MAINTAINER={{ envOrDefault "MAINTAINER" "The skilltest authors <skilltest@example.org>" }}

before:
  hooks:
    - packaging/prepare.sh "{{ .Version }}" "{{ .Env.MAINTAINER }}"

# No version is set by the linker: the toolchain stamps the tag and the commit.
builds:
  - id: linux
    <<: &build
      main: ./cmd/skilltest
      env: [CGO_ENABLED=0] # it is also the guest in every sandbox, so it must be static
      flags: [-trimpath, -buildvcs=true]
      ldflags: [-s -w]
      mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64]
    hooks:
      post:
        - mkdir -p bin/release/{{ .Arch }}
        - cp -p "{{ .Path }}" bin/release/{{ .Arch }}/skilltest-guest
  - id: desktop
    <<: *build
    targets: [darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - id: linux
    ids: [linux]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - &share { src: bin/release/share, dst: share }
  - id: desktop
    ids: [desktop]
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - *share
      # A sandbox runs Linux, and guestBinary looks for this name.
      - src: bin/release/{{ .Arch }}/skilltest-guest
        strip_parent: true

nfpms:
  - ids: [linux]
    formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: "{{ .Env.MAINTAINER }}"
    section: devel
    priority: optional
    license: MIT
    mtime: "{{ .CommitDate }}"
    description: |-
      see what an agent skill does before you trust it
      skilltest reads an agent skill and predicts its behaviour, runs it in a
      sandbox beside decoy credentials and a fake internet, watches its system
      calls, and reports the difference. It also gates installs.
      .
      Scanning needs nothing else. The stronger sandboxes need Docker, or libvirt
      and QEMU; "skilltest doctor" says what is missing.
    # What the lightest sandbox runs skills with, and TLS to fetch them.
    recommends: [ca-certificates, git, python3]
    suggests:
      - bash-completion
      - docker.io | docker-ce
      - libvirt-daemon
      - libvirt-daemon-driver-qemu
      - mmdebstrap
      - nodejs
      - qemu-system-x86 | qemu-system-arm
      - squashfs-tools
      - uidmap
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
    deb:
      triggers:
        interest_noawait: [/etc/apparmor.d/abi] # AppArmor may come, or reach 4.0, later
    contents:
      - { src: bin/release/share/bash-completion/completions/skilltest, dst: /usr/share/bash-completion/completions/skilltest }
      - { src: bin/release/share/zsh/site-functions/_skilltest, dst: /usr/share/zsh/vendor-completions/_skilltest }
      - { src: bin/release/share/fish/vendor_completions.d/skilltest.fish, dst: /usr/share/fish/vendor_completions.d/skilltest.fish }
      - { src: bin/release/skilltest.1.gz, dst: /usr/share/man/man1/skilltest.1.gz }
      - { src: sandbox/worktree/apparmor.profile, dst: /usr/share/skilltest/apparmor.profile }
      - { src: packaging/deb/lintian-overrides, dst: /usr/share/lintian/overrides/skilltest }
      - { src: bin/release/changelog.gz, dst: /usr/share/doc/skilltest/changelog.gz }
      - { src: LICENSE, dst: /usr/share/doc/skilltest/copyright }
      - { src: README.md, dst: /usr/share/doc/skilltest/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/skilltest/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/skilltest/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/skilltest/examples, type: tree }

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .CommitTimestamp }}.g{{ .ShortCommit }}"

checksum:
  name_template: checksums.txt

# Where dist goes is the releaser's choice.
release:
  disable: true
