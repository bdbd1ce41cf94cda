package scorefile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/cli/internal/scorefile"
	"github.com/regimen/regimen/schedules"
)

const twoRuns = `"Step","a - val_acc","a - val_acc__MIN","b - val_acc"` + "\n" + `"10","0.7","0.7","0.1"` + "\n" + `"15","","","0.2"` + "\n" + `"20","0.6","0.6",""`

func TestColumnsGoByTheirNames(t *testing.T) {
	want := []schedules.Score{{Step: 10, Value: 0.7}, {Step: 20, Value: 0.6}}
	for _, test := range []struct{ text, field, note string }{
		{"10,0.7\n20,0.6\n", "", ""},
		{"10,0.7\r20,0.6\r", "", ""},
		{"10;0,7\n20;0,6\n", "", ""},
		{"10.000,0.700\n20.000,0.600\n", "", ""},
		{"acc\tIteration\n0.7\t10\n0.6\t20\n", "", ""},
		{"2024 run,\n\nacc,step\n0.7,10\n0.6,20\n", "", ""},
		{"epoch,acc\n10,0.7\n20,0.6\n", "", `took "epoch" for the step`},
		{"acc,epoch\n0.7,10\n0.6,20\n", "", `took "epoch" for the step`},
		{"score,t\n0.7,10\n0.6,20\n", "", `took "t" for the step`},
		{"0,1\n10,0.7\n20,0.6\n", "1", `took "0" for the step`},
		{",step,acc\n0,10,0.7\n1,20,0.6\n", "", ""},
		{"Wall time,Step,Value\r\n1.5,10,0.7\r\n2.5,20,0.1\r\n3.5,20,0.6\r\n", "", "took the last score"},
		{"trainer/global_step,a - _step,a - acc,a - acc__MIN,a - acc__MAX\n10,1,0.7,0.7,0.7\n20,2,0.6,0.6,0.6\n", "", ""},
		{"_step,global_step,acc\n1,10,0.7\n2,20,0.6\n", "", `took "global_step" for the step`},
		{twoRuns, "a - val_acc", ""},
		{"Step,a - acc,a - loss\n10,0.7,1\n20,0.6,1\n", "acc", ""},
		{"loss,val_acc,epoch,step\n1.2,,0,10\n,0.7,0,10\n,0.6,1,20\n1.1,,1,30\n", "val_acc", ""},
	} {
		notes := ""
		got, err := scorefile.Read(strings.NewReader(test.text), test.field, func(_ int, text string) { notes += text })
		assert.NoError(t, err, test.text)
		assert.Equal(t, want, got, test.text)
		assert.Contains(t, notes, test.note, test.text)
		assert.Equal(t, test.note == "", notes == "", "%q gave %q", test.text, notes)
	}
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
		_, err := scorefile.Read(strings.NewReader(test.text), test.field, func(int, string) {})
		assert.ErrorContains(t, err, test.want, test.text)
	}
}
