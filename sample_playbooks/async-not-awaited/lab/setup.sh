# An export server that takes 20 s to answer.
[ "$MACHINE" != controller ] || exit 0
install /dev/stdin /usr/local/bin/exports <<'END'
#!/usr/bin/python3
import http.server, time

class Exports(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(20)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"month,total\n")

http.server.HTTPServer(("", 8600), Exports).serve_forever()
END
printf '[Service]\nExecStart=/usr/local/bin/exports\n' >/etc/systemd/system/exports.service
systemctl start exports
sleep 2
