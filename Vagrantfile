# A Linux machine with all three sandboxes:
#
#   vagrant up && vagrant ssh
#   cd /vagrant && make build && bin/skilltest doctor
Vagrant.configure("2") do |config|
  config.vm.box = "debian/bookworm64"
  config.vm.synced_folder ".", "/vagrant", type: "rsync", rsync__exclude: ["bin/"]

  # With nested virtualisation the VM sandbox uses KVM; without it, emulation.
  config.vm.provider "libvirt" do |machine|
    machine.cpus = 2
    machine.memory = 6144
    machine.nested = true
  end
  config.vm.provider "virtualbox" do |machine|
    machine.cpus = 2
    machine.memory = 6144
    machine.customize ["modifyvm", :id, "--nested-hw-virt", "on"]
  end

  config.vm.provision "dependencies", type: "shell", path: "scripts/deps.sh"

  # Debian's own Go is too old to fetch the toolchain that go.mod names.
  config.vm.provision "workstation", type: "shell", inline: <<~SHELL
    set -eu
    echo "deb http://deb.debian.org/debian bookworm-backports main" >/etc/apt/sources.list.d/backports.list
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y -t bookworm-backports golang-go
    usermod -aG docker,kvm vagrant
    runuser -u vagrant -- go env -w GOTOOLCHAIN=auto
  SHELL
end
