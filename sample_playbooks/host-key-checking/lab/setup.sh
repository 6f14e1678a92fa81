# The "guest" is a real OpenSSH server with a new host key, in the lab's private network.
runuser -l deploy -c 'mkdir -m 700 .ssh && ssh-keygen -qN "" -t ed25519 -f .ssh/id_ed25519'
runuser -l deploy -c 'cp .ssh/id_ed25519.pub .ssh/authorized_keys'
echo '127.0.0.1 build7' >>/etc/hosts
mkdir -p /run/sshd
install /dev/stdin /usr/local/bin/virt-clone <<'END'
#!/bin/sh
exec sudo ssh-keygen -qN '' -t ed25519 -f /run/guest_key
END
install /dev/stdin /usr/local/bin/virsh <<'END'
#!/bin/sh
exec sudo /usr/sbin/sshd -f /dev/null -h /run/guest_key -o UsePAM=yes -o ListenAddress=127.0.0.1
END
