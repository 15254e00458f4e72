package main

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tsuna/gohbase/hrpc"
)

const (
	family        = "baseinfo"
	keysPerRegion = 100_000_000
)

var qualifiers = [...]string{"F0", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9"}

type record struct {
	id     string
	fields [len(qualifiers)]string
}

// The rows match those of setup.hpp.
type samples struct {
	records   []record
	regions   int
	loadBatch int
	taken     atomic.Int64
}

func padded(number, width int) string {
	digits := strconv.Itoa(number)
	return "0000000000"[:width-len(digits)] + digits
}

func newSamples(rows, regions, rowBytes int) *samples {
	s := &samples{records: make([]record, rows), regions: regions, loadBatch: 1000}
	if rowBytes*s.loadBatch > 16_000_000 {
		s.loadBatch = 16_000_000 / rowBytes
	}
	for number := range s.records {
		s.records[number].id = "R" + padded(number, 10)
		for column := range qualifiers {
			value := fmt.Sprintf("value-%d-%d", column, number)
			if width := rowBytes / len(qualifiers); width > 0 {
				value = (strings.Repeat(".", width) + value)[len(value):]
			}
			s.records[number].fields[column] = value
		}
	}
	return s
}

// fresh gives a record that has not been written yet.
func (s *samples) fresh() record {
	number := int(s.taken.Add(1) - 1)
	id := "R" + padded(number%s.regions*keysPerRegion+number, 10)
	return record{id, s.records[number%len(s.records)].fields}
}

func (s *samples) check(row *hrpc.Result, number int) {
	require(decode(row).fields == s.records[number].fields, "a row has the wrong fields")
}

func encode(r record) map[string]map[string][]byte {
	cells := make(map[string][]byte, len(qualifiers))
	for column, qualifier := range qualifiers {
		cells[qualifier] = []byte(r.fields[column])
	}
	return map[string]map[string][]byte{family: cells}
}

func decode(row *hrpc.Result) (r record) {
	for _, cell := range row.Cells {
		r.fields[cell.Qualifier[1]-'0'] = string(cell.Value)
	}
	if len(row.Cells) > 0 {
		r.id = string(row.Cells[0].Row)
	}
	return r
}
