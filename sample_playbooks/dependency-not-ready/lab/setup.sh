# A registry that takes 20 s to open its port.
install /dev/stdin /usr/local/bin/service-registry <<'END'
#!/usr/bin/python3
import http.server, sys, time

class Registry(http.server.BaseHTTPRequestHandler):
    def do_PUT(self):
        self.send_response(200)
        self.end_headers()

time.sleep(20)
http.server.HTTPServer(("", int(sys.argv[2])), Registry).serve_forever()
END
