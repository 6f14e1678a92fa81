# A relay that refuses to start without an upstream.
cat >/etc/systemd/system/mail-relay.service <<'END'
[Service]
ExecStartPre=/bin/grep -q ^upstream /etc/mail-relay.conf
ExecStart=/usr/bin/python3 -m http.server 2525
END
