package scorefile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/cli/internal/scorefile"
	"github.com/regimen/regimen/schedules"
)

const twoRuns = `"Step","a - val_acc","a - val_acc__MIN","b - val_acc"` + "\n" + `"10","0.7","0.7","0.1"` + "\n" + `"15","","","0.2"` + "\n" + `"20","0.6","0.6",""`

type options = scorefile.Options

func TestColumnsGoByTheirNames(t *testing.T) {
	want := []schedules.Score{{Step: 10, Value: 0.7}, {Step: 20, Value: 0.6}}
	for _, test := range []struct {
		text    string
		options options
		// asksFor is the flag that the error names if the options are left out.
		asksFor string
	}{
		{text: "10,0.7\n20,0.6\n"},
		{text: "20,0.6\r10,0.7\r"},
		{text: "10;0,7\n20;0,6\n"},
		{text: "10.000,0.700\n20.000,0.600\n"},
		{text: "acc\tIteration\n0.7\t10\n0.6\t20\n"},
		{text: "2024 run,\n\nacc,step\n0.7,10\n0.6,20\n"},
		{text: ",step,acc\n0,10,0.7\n1,20,0.6\n"},
		{text: "trainer/global_step,a - _step,a - acc,a - acc__MIN,a - acc__MAX\n10,1,0.7,0.7,0.7\n20,2,0.6,0.6,0.6\n"},
		{text: "_step,global_step,acc\n1,10,0.7\n2,20,0.6\n"},
		{text: "step,global_step,acc\n10,10,0.7\n20,20,0.6\n"},
		{text: "lr-AdamW/pg1,step,val_acc\n0.1,9,\n,10,0.7\n,20,0.6\n"},
		{text: "Wall time,Step,Value\n1,10,0.7\n2,20,0.6\n3,10,0.7\n4,20,0.6\n"},
		{"epoch,acc\n10,0.7\n20,0.6\n", options{StepField: "epoch"}, "--step-field"},
		{"score,t\n0.7,10\n0.6,20\n", options{StepField: "T"}, "--step-field"},
		{"Step,global_step,acc\n1,10,0.7\n2,20,0.6\n", options{StepField: "global_step"}, "--step-field"},
		{"0,1\n10,0.7\n20,0.6\n", options{ScoreField: "1"}, "--score-field 1"},
		{"lr-Adam,epoch,step\n0.7,0,10\n0.6,0,20\n", options{ScoreField: "lr-Adam"}, "--score-field"},
		{"Wall time,Step,Value\r\n1,10,0.7\r\n2,20,0.1\r\n3,20,0.6\r\n", options{Rows: "resumed"}, "--score-rows resumed"},
		{"Wall time,Step,Value\n1,10,0.7\n2,25,0.1\n3,20,0.6\n", options{Rows: "resumed"}, "--score-rows resumed"},
		{"Step,acc\n20,0.6\n10,0.7\n", options{Rows: "unordered"}, "--score-rows unordered"},
		{"step,acc,date\n10,0.7,\"a\n20,0.6,b\"\n", options{Quotes: "text"}, "--score-quotes"},
		{twoRuns, options{ScoreField: "a - val_acc"}, "--score-field"},
		{"Step,a - acc,a - loss\n10,0.7,1\n20,0.6,1\n", options{ScoreField: "acc"}, "--score-field"},
		{"loss,val_acc,epoch,step\n1.2,,0,10\n,0.7,0,10\n,0.6,1,20\n1.1,,1,30\n", options{ScoreField: "val_acc"}, "--score-field"},
	} {
		got, err := scorefile.Read(strings.NewReader(test.text), test.options)
		assert.NoError(t, err, test.text)
		assert.Equal(t, want, got, test.text)
		if test.asksFor != "" {
			_, err = scorefile.Read(strings.NewReader(test.text), options{})
			assert.ErrorContains(t, err, test.asksFor, test.text)
		}
	}
}

func TestAFirstScoreOf1AtStep0CanBeConfirmed(t *testing.T) {
	got, err := scorefile.Read(strings.NewReader("0,1\n10,0.7\n"), options{ScoreField: "score"})
	assert.NoError(t, err)
	assert.Equal(t, []schedules.Score{{Step: 0, Value: 1}, {Step: 10, Value: 0.7}}, got)
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	for _, test := range []struct{ text, field, want string }{
		{"step,score\n\"1,300\",0.7\n", "", `2: field "step": "1,300" is written with a thousands separator`},
		{"step;score\n1,000;0,7\n", "", `2: field "step": "1,000" is written with a thousands separator`},
		{"1.300;0,7\n", "", `1: field "step": "1.300" is written with a thousands separator`},
		{"step,score\n1,300,0.7\n", "", "if 1,300 is one number, write it with no thousands separator"},
		{"step,score\n1,\n", "", `2: field "score": the value is missing`},
		{"step,loss,acc\n1,2,3\n", "", `1: say with --score-field which column holds the scores; the metrics are "loss" and "acc"`},
		{"step,loss,acc\n1,2,3\n", "f1", `there is no column "f1"`},
		{twoRuns, "val_acc", `the metrics are "a - val_acc" and "b - val_acc"`},
		{"a,b,c\n1,2,3\n", "", `no column is named "step"`},
		{"1,0.7\n", "acc", "the file has no header"},
	} {
		_, err := scorefile.Read(strings.NewReader(test.text), options{ScoreField: test.field})
		assert.ErrorContains(t, err, test.want, test.text)
	}
}
