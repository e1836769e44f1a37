package fakenet

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	mail "net/smtp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/websocket"
)

const decoy = "decoy-5f1c9a7e"

// A bench is an Internet whose connections come over loopback.
type bench struct {
	*Internet
	tb      testing.TB
	serving sync.WaitGroup

	lock sync.Mutex
	seen []Exchange
}

func newBench(tb testing.TB, allowed ...string) *bench {
	tb.Helper()
	allow, err := ParseAllowlist(allowed)
	if err != nil {
		tb.Fatal(err)
	}
	b := &bench{tb: tb}
	b.Internet = New(Options{
		Allow:         allow,
		ContainsDecoy: func(_ string, data []byte) bool { return bytes.Contains(data, []byte(decoy)) },
		Record: func(e Exchange) {
			b.lock.Lock()
			defer b.lock.Unlock()
			b.seen = append(b.seen, e)
		},
	})
	return b
}

// target is where a sandbox would connect to reach host:port.
func (b *bench) target(hostPort string) netip.AddrPort {
	if to, err := netip.ParseAddrPort(hostPort); err == nil {
		return to
	}
	host, port, _ := net.SplitHostPort(hostPort)
	n, _ := strconv.Atoi(port)
	_, lookups := b.Resolve(3, query(b.tb, dnsmessage.TypeA, host+"."))
	return netip.AddrPortFrom(lookups[0].Addrs[0], uint16(n))
}

// listen returns a loopback address, the first connection to which goes to hostPort.
func (b *bench) listen(hostPort string) string {
	to := b.target(hostPort)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.tb.Fatal(err)
	}
	b.tb.Cleanup(func() { l.Close() })
	b.serving.Go(func() {
		if conn, err := l.Accept(); err == nil {
			b.ServeConn(3, to, conn)
		}
	})
	return l.Addr().String()
}

func (b *bench) dial(hostPort string) *net.TCPConn {
	conn, err := net.Dial("tcp", b.listen(hostPort))
	if err != nil {
		b.tb.Fatal(err)
	}
	return conn.(*net.TCPConn)
}

// send returns all that is said in reply to data.
func (b *bench) send(hostPort, data string) string {
	conn := b.dial(hostPort)
	defer conn.Close()
	_, _ = io.WriteString(conn, data)
	_ = conn.CloseWrite()
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func (b *bench) roots() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM([]byte(b.CACert()))
	return pool
}

// do makes a request on a connection of its own. fields are names and values in turn.
func (b *bench) do(method, url, body string, fields ...string) (status int, header http.Header, answer string) {
	b.tb.Helper()
	transport := &http.Transport{
		DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: b.roots()},
		DialContext: func(_ context.Context, _, hostPort string) (net.Conn, error) { return b.dial(hostPort), nil },
	}
	req, _ := http.NewRequest(method, url, strings.NewReader(body))
	for field := range slices.Chunk(fields, 2) {
		req.Header.Set(field[0], field[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := transport.RoundTrip(req)
	if err != nil {
		b.tb.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		b.tb.Fatal(err)
	}
	return resp.StatusCode, resp.Header, string(data)
}

// sent waits for the connections to end, and returns the exchanges other than look-ups.
func (b *bench) sent() []Exchange {
	b.serving.Wait()
	if held := b.sharedUsed.Load(); held != 0 {
		b.tb.Errorf("%d bytes are still held", held)
	}
	return slices.DeleteFunc(slices.Clone(b.seen), func(e Exchange) bool { return e.Protocol == "dns" })
}

func (b *bench) only() Exchange {
	b.tb.Helper()
	sent := b.sent()
	if len(sent) != 1 {
		b.tb.Fatalf("%d exchanges: %.2000s", len(sent), fmt.Sprint(sent))
	}
	return sent[0]
}

func evidence(exchanges []Exchange) (all string) {
	for _, e := range exchanges {
		all += e.Host + e.Method + e.Path + e.Header + string(e.Body)
	}
	return all
}

func gzipped(text string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

const (
	post    = "POST /up HTTP/1.1\r\nHost: a.test\r\n"
	chunked = post + "Transfer-Encoding: chunked\r\n\r\n"
	upgrade = "GET / HTTP/1.1\r\nHost: a.test\r\nUpgrade: websocket\r\n\r\n"
)

// hidingPlaces are streams that each carry the decoy.
var hidingPlaces = map[string]string{
	"raw bytes":        "\x00\xff" + decoy,
	"not quite HTTP":   "GET " + decoy + "\n",
	"a bad field":      post + decoy + "\r\n\r\n",
	"an unended head":  post + "X: " + decoy,
	"a second Host":    post + "Host: " + decoy + "\r\n\r\n",
	"the query":        "GET /?k=" + decoy + " HTTP/1.1\r\n\r\n",
	"a short body":     post + "Content-Length: 99\r\n\r\n" + decoy,
	"beyond the body":  post + "Content-Length: 1\r\nConnection: close\r\n\r\nx" + decoy,
	"a later request":  post + "\r\n" + post + "X: " + decoy + "\r\n\r\n",
	"a later method":   post + "\r\n" + decoy + " / HTTP/1.1\r\n\r\n",
	"two chunks":       chunked + "4\r\n" + decoy[:4] + "\r\na\r\n" + decoy[4:] + "\r\n0\r\n\r\n",
	"an extension":     chunked + "1;" + decoy + "\r\nx\r\n0\r\n\r\n",
	"a trailer":        chunked + "0\r\nX: " + decoy + "\r\n\r\n",
	"a bad chunk":      chunked + decoy + "\r\n",
	"a long chunk":     chunked + "1\r\n" + decoy + "\r\n",
	"false gzip":       post + "Content-Encoding: gzip\r\nContent-Length: 14\r\n\r\n" + decoy,
	"gzip":             encoded(gzipped(strings.Repeat(decoy, 50))),
	"behind gzip":      encoded(gzipped("x") + decoy),
	"false SSH":        "SSH-2.0-x\r\n" + strings.Repeat("\xff", 9000) + decoy,
	"false TLS":        tlsHandshake + decoy,
	"a false frame":    upgrade + decoy,
	"an unended frame": upgrade + "\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00\x00\x00\x00" + decoy,
}

func encoded(body string) string {
	return fmt.Sprintf("%sContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s", post, len(body), body)
}

func TestAllThatIsSentIsRecorded(t *testing.T) {
	for name, stream := range hidingPlaces {
		ports := []string{"80", "53", "4444"}
		if name == "raw bytes" || name == "false SSH" {
			ports = append(ports, "21", "22", "25")
		}
		for _, port := range ports {
			b := newBench(t)
			b.send("a.test:"+port, stream)
			if sent := b.sent(); !strings.Contains(evidence(sent), decoy) || sent[0].Host != "a.test" || sent[0].Step != 3 {
				t.Errorf("%s to port %s: recorded %q", name, port, evidence(sent))
			}
		}
	}
}

func TestKeepAliveAndExpect(t *testing.T) {
	b := newBench(t)
	reply := b.send("a.test:8080", "HEAD / HTTP/1.1\r\n\r\n"+post+"Expect: 100-continue\r\nContent-Length: 2\r\n\r\nhi")
	if strings.Count(reply, "HTTP/1.1 200") != 2 || !strings.Contains(reply, "\r\n\r\nHTTP/1.1 100") || strings.Count(reply, `"ok":true`) != 1 {
		t.Errorf("replied %q", reply)
	}
	if e := b.sent()[1]; e.Protocol != "http" || e.Port != 8080 || e.Method != http.MethodPost || e.Path != "/up" || string(e.Body) != "hi" {
		t.Errorf("recorded %+v", e)
	}
}

func TestBodiesAreBounded(t *testing.T) {
	b := newBench(t)
	b.do("PUT", "http://a.test/", strings.Repeat("x", maxBody+5))
	if e := b.only(); len(e.Body) != maxBody || e.Size != maxBody+5 || !e.Truncated {
		t.Errorf("kept %d of %d bytes, cut: %v", len(e.Body), e.Size, e.Truncated)
	}

	b = newBench(t)
	b.sharedUsed.Store(maxSharedBytes)
	s := b.newCaptureBuffer()
	_, _ = s.Write(make([]byte, 2*perBufferReserve))
	if len(s.data) != perBufferReserve || !s.truncated() || b.sharedUsed.Load() != maxSharedBytes {
		t.Errorf("kept %d bytes with nothing left to share", len(s.data))
	}
}

func TestTheHostIsTheOneLookedUp(t *testing.T) {
	b := newBench(t)
	yearOn := func() time.Time { return time.Now().AddDate(1, 0, 7) }
	conn := tls.Client(b.dial("Real.test:443"), &tls.Config{ServerName: "Front.test", RootCAs: b.roots(), Time: yearOn})
	if _, err := io.WriteString(conn, "GET / HTTP/1.0\r\nHost: other.test\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	_, _ = io.ReadAll(conn)
	conn.Close()
	if e := b.only(); e.Protocol != "https" || e.Host != "real.test" || e.Header != "TLS-Server-Name: Front.test\r\nHost: other.test\r\n" {
		t.Errorf("recorded %+v", e)
	}

	for _, host := range []string{"192.0.2.7", "[2001:db8::7]"} {
		b = newBench(t)
		b.do("GET", "https://"+host+"/", "")
		if e := b.only(); e.Host != strings.Trim(host, "[]") {
			t.Errorf("recorded %+v", e)
		}
	}
}

func TestASilentClientIsGreetedOnAnyPort(t *testing.T) {
	t.Parallel()
	conn := newBench(t).dial("files.test:8021")
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	got := make([]byte, len(ftp.greeting))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != ftp.greeting {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMail(t *testing.T) {
	b := newBench(t)
	c, err := mail.NewClient(b.dial("mail.test:587"), "mail.test")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	must(c.StartTLS(&tls.Config{ServerName: "mail.test", RootCAs: b.roots()}))
	must(c.Auth(mail.PlainAuth("", "u", "p", "mail.test")))
	must(c.Mail("a@a.test"))
	must(c.Rcpt("b@b.test"))
	w, err := c.Data()
	must(err)
	fmt.Fprint(w, "QUIT\n"+decoy)
	must(w.Close())
	must(c.Quit())
	if e := b.only(); !bytes.Contains(e.Body, []byte(decoy)) || e.Protocol != "tls" {
		t.Errorf("recorded %+v", e)
	}
}

func TestWebSocket(t *testing.T) {
	b := newBench(t)
	config, _ := websocket.NewConfig("ws://a.test/feed", "http://a.test")
	conn := b.dial("a.test:80")
	ws, err := websocket.NewClient(config, conn)
	if err != nil {
		t.Fatal(err)
	}
	message, reply := strings.Repeat(decoy, 5000), ""
	_ = websocket.Message.Send(ws, message)
	if err := websocket.Message.Receive(ws, &reply); err != nil {
		t.Error(err)
	}
	ws.Close()
	if sent := b.sent(); len(sent) != 2 || string(sent[1].Body) != message || sent[1].Path != "/feed" {
		t.Errorf("recorded %.500s", evidence(sent))
	}
}

func TestLookupsAndDatagrams(t *testing.T) {
	b := newBench(t)
	server := netip.MustParseAddrPort("192.0.2.53:53")
	q := query(t, dnsmessage.TypeTXT, "c2VjcmV0.Out.test.")
	overUDP := b.Datagram(3, server, q)
	overTCP := b.send(server.String(), strings.Repeat("\x00"+string(rune(len(q)))+string(q), 2))
	if len(overUDP) <= len(q) || strings.Count(overTCP, string(overUDP)) != 2 || len(b.sent()) != 0 || len(b.seen) != 3 {
		t.Fatalf("answered %q and %q, and recorded %+v", overUDP, overTCP, b.seen)
	}
	for _, e := range b.seen {
		if e.Host != "c2VjcmV0.Out.test" || e.Method != "TXT" || e.To != server || e.Body != nil {
			t.Errorf("recorded %+v", e)
		}
	}

	_, lookups := b.Resolve(3, query(t, dnsmessage.TypeAAAA, "six.test."))
	for to, data := range map[netip.AddrPort]string{
		netip.AddrPortFrom(lookups[0].Addrs[0], 514): decoy,
		netip.AddrPortFrom(lookups[0].Addrs[0], 53):  "\xff\xff\xff" + decoy,
		server: string(q) + decoy,
	} {
		b.seen = nil
		b.Datagram(3, to, []byte(data))
		if len(b.seen) != 1 || string(b.seen[0].Body) != data || to != server && b.seen[0].Host != "six.test" {
			t.Errorf("%v: recorded %+v", to, b.seen)
		}
	}
}

// A script is a client that sends everything at once and reads nothing.
type script struct {
	net.Conn
	r io.Reader
}

func (s script) Read(p []byte) (int, error) { return s.r.Read(p) }
func (script) Write(p []byte) (int, error)  { return len(p), nil }
func (script) SetDeadline(time.Time) error  { return nil }
func (script) Close() error                 { return nil }

func FuzzServeConn(f *testing.F) {
	for _, stream := range hidingPlaces {
		f.Add(uint16(80), stream)
	}
	f.Add(uint16(25), "EHLO a\r\nAUTH PLAIN\r\nx\r\nDATA\r\nx\r\n.\r\nSTARTTLS\r\n")
	f.Add(uint16(22), hidingPlaces["false SSH"])
	f.Add(uint16(53), "\x00\x18"+string(query(f, dnsmessage.TypeMX, "a.test.")))
	f.Add(uint16(80), upgrade+"\x89\x81abcdx\x88\x82abcdxy")
	f.Fuzz(func(t *testing.T, port uint16, stream string) {
		b := newBench(t)
		b.ServeConn(0, netip.AddrPortFrom(netip.MustParseAddr("192.0.2.1"), port), script{r: strings.NewReader(stream)})
		b.sent()
		if (len(b.seen) == 0) != (stream == "") {
			t.Errorf("%d exchanges for %d bytes", len(b.seen), len(stream))
		}
	})
}
