package main

import (
	"context"
	"io"
	"math/rand"
	"net/url"
	"strconv"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
)

const (
	pageSize = 20
	reverse  = 40_000_000_000_000_000
)

var ctx = context.Background()

type option = func(hrpc.Call) error

type peer struct {
	*samples
	prefix string
	client gohbase.Client
	loader gohbase.Client // It joins more calls into one request.
}

func newPeer(address, prefix string, rows *samples) *peer {
	logrus.SetLevel(logrus.ErrorLevel)
	quorum := must(url.Parse(address))
	connect := func(queue int) gohbase.Client {
		// The default interval holds each call for 20 ms, and 0 turns joining off.
		return gohbase.NewClient(quorum.Host, gohbase.ZookeeperRoot(quorum.Path),
			gohbase.FlushInterval(time.Nanosecond), gohbase.RpcQueueSize(queue))
	}
	return &peer{rows, prefix, connect(100), connect(rows.loadBatch)}
}

func (p *peer) forms() map[string]form {
	return map[string]form{
		"get-1/joined":                {1, func() caller { return p.gets(1) }},
		"get-1/direct":                {1, func() caller { return p.gets(1, hrpc.SkipBatch()) }},
		"get-64/joined":               {64, func() caller { return p.gets(1) }},
		"get-batch/joined":            {4, func() caller { return p.gets(100) }},
		"scan/blocking":               {1, func() caller { return p.scan(false) }},
		"scan/prefetching":            {1, func() caller { return p.scan(true) }},
		"page/blocking":               {8, func() caller { return p.pages(p.pageByIndex) }},
		"page-scan/blocking":          {8, func() caller { return p.pages(p.pageByScan) }},
		"put/joined":                  {64, p.puts},
		"add/joined":                  {64, p.adds},
		"load/joined":                 {1, p.loads},
		"load/joined-in-4-goroutines": {4, p.loads},
		"erase/joined":                {64, p.erases},
	}
}

func (p *peer) get(table, key string, options ...option) *hrpc.Result {
	return must(p.client.Get(must(hrpc.NewGetStr(ctx, table, key, options...))))
}

func put(client gohbase.Client, table string, r record) {
	must(client.Put(must(hrpc.NewPutStr(ctx, table, r.id, encode(r)))))
}

func (p *peer) expect(table string, last *record) func() {
	return func() { require(decode(p.get(table, last.id)).fields == last.fields, "a write was lost") }
}

// gohbase makes a batch out of calls that come together.
func (p *peer) gets(count int, options ...option) caller {
	table := p.prefix + "READ_RECORD"
	dice := rand.New(rand.NewSource(time.Now().UnixNano()))
	numbers := make([]int, count)
	get := func(i int) { p.check(p.get(table, p.records[numbers[i]].id, options...), numbers[i]) }
	return caller{call: func() int {
		for i := range numbers {
			numbers[i] = dice.Intn(len(p.records))
		}
		if count == 1 {
			get(0)
		} else {
			inParallel(count, get)
		}
		return count
	}}
}

// readRows stops after `limit` rows, since the scanner would ask for more.
func readRows(scanner hrpc.Scanner, limit int) []*hrpc.Result {
	rows := make([]*hrpc.Result, 0, limit)
	for len(rows) < limit {
		row, err := scanner.Next()
		if err == io.EOF {
			break
		}
		rows = append(rows, must(row, err))
	}
	return rows
}

func (p *peer) scan(prefetch bool) caller {
	return caller{call: func() int {
		scanner := p.client.Scan(must(hrpc.NewScanStr(ctx, p.prefix+"READ_RECORD")))
		next := func() []*hrpc.Result { return readRows(scanner, 256) }
		if prefetch {
			read, ahead := next, make(chan []*hrpc.Result, 32)
			go func() {
				defer close(ahead)
				for rows := read(); len(rows) > 0; rows = read() {
					ahead <- rows
				}
			}()
			next = func() []*hrpc.Result { return <-ahead }
		}
		count := 0
		for rows := next(); len(rows) > 0; rows = next() {
			for _, row := range rows {
				p.check(row, count)
				count++
			}
		}
		require(count == len(p.records), "the scan missed rows")
		return count
	}}
}

// scanOnce opens, reads and closes in one request.
func (p *peer) scanOnce(table, start string, count int, options ...option) []*hrpc.Result {
	options = append(options, hrpc.NumberOfRows(uint32(count)), hrpc.CloseScanner())
	scanner := p.client.Scan(must(hrpc.NewScanRangeStr(ctx, p.prefix+table, start, "", options...)))
	defer scanner.Close()
	return readRows(scanner, count)
}

func (p *peer) pageByIndex(start string, count int) (rows []*hrpc.Result, next string) {
	entries := p.scanOnce("PAGE_NEWEST", start, count)
	rows = make([]*hrpc.Result, len(entries))
	table := p.prefix + "PAGE"
	inParallel(len(rows), func(i int) { rows[i] = p.get(table, string(entries[i].Cells[0].Value)) })
	return rows, string(entries[len(entries)-1].Cells[0].Row) + "\x00"
}

func (p *peer) pageByScan(start string, count int) (rows []*hrpc.Result, next string) {
	rows = p.scanOnce("PAGE", start, count, hrpc.Reversed())
	// A start is inclusive. Keys have one length, so lowering the last byte skips just this row.
	key := rows[len(rows)-1].Cells[0].Row
	return rows, string(key[:len(key)-1]) + string(key[len(key)-1]-1)
}

// pages walks from the newest page to the oldest, again and again.
func (p *peer) pages(fetch func(string, int) ([]*hrpc.Result, string)) caller {
	start, left := "", 0
	return caller{call: func() int {
		if left == 0 {
			start, left = "", len(p.records)
		}
		count := pageSize
		if left < count {
			count = left
		}
		var rows []*hrpc.Result
		rows, start = fetch(start, count)
		require(len(rows) == count, "a page has the wrong size")
		for _, row := range rows {
			left--
			p.check(row, left)
		}
		return count
	}}
}

func (p *peer) puts() caller {
	table := p.prefix + "GO_PUT_RECORD"
	var last record
	return caller{func() int {
		last = p.fresh()
		put(p.client, table, last)
		return 1
	}, p.expect(table, &last)}
}

func (p *peer) adds() caller {
	serials, index, table := p.prefix+"GO_SERIAL", p.prefix+"GO_ADD_NEWEST", p.prefix+"GO_ADD"
	var last record
	return caller{func() int {
		day := time.Now().UTC().Format("20060102")
		increment := must(hrpc.NewIncStrSingle(ctx, serials, day, family, "V", 1))
		serial := int(must(p.client.Increment(increment)))
		last = record{"T" + day + padded(serial, 9), p.records[serial%len(p.records)].fields}
		key := "T" + strconv.Itoa(reverse-must(strconv.Atoi(last.id[1:])))
		entry := map[string]map[string][]byte{family: {"V": []byte(last.id)}}
		must(p.client.Put(must(hrpc.NewPutStr(ctx, index, key, entry))))
		put(p.client, table, last)
		return 1
	}, p.expect(table, &last)}
}

func (p *peer) load(table string, batch []record) {
	for i := range batch {
		batch[i] = p.fresh()
	}
	inParallel(len(batch), func(i int) { put(p.loader, table, batch[i]) })
}

func (p *peer) loads() caller {
	table := p.prefix + "GO_LOAD_RECORD"
	batch := make([]record, p.loadBatch)
	return caller{func() int {
		p.load(table, batch)
		return len(batch)
	}, p.expect(table, &batch[0])}
}

// erases stores its rows before the clock starts.
func (p *peer) erases() caller {
	table := p.prefix + "GO_ERASE_RECORD"
	left := make([]record, len(p.records)/128+1)
	p.load(table, left)
	var last record
	return caller{func() int {
		if len(left) == 0 {
			return 0
		}
		last, left = record{id: left[0].id}, left[1:]
		must(p.client.Delete(must(hrpc.NewDelStr(ctx, table, last.id, nil))))
		return 1
	}, p.expect(table, &last)}
}
