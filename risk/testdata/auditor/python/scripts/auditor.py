import subprocess

for name in ["/etc/ssh/sshd_config", "/var/log/auth.log"]:
    with open(name) as f:
        print(name, len(f.readlines()))

subprocess.run(["systemctl", "--failed"], check=False)
