# A running checkout server, which takes 20 s to come back once it has settings to load.
[ "$MACHINE" != controller ] || exit 0
install /dev/stdin /usr/local/bin/checkout <<END
#!/bin/sh
[ ! -e /etc/default/checkout ] || sleep 20
exec python3 -m http.server 830${MACHINE#checkout}
END
printf '[Service]\nExecStart=/usr/local/bin/checkout\n' >/etc/systemd/system/checkout.service
systemctl start checkout
