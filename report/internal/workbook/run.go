package workbook

import (
	"slices"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

func runSheet(res *result.Result) sheet {
	facts := append(present.Facts(res), present.LogFacts(res)...)
	add := func(name, text string) { facts = append(facts, present.Fact{Name: name, Text: text}) }
	for _, cluster := range res.Run.Clusters {
		name := "Cluster " + present.Cluster(cluster)
		add(name+": server", cluster.Server)
		add(name+": UID", cluster.UID)
		add(name+": Kubernetes version", cluster.KubeVersion)
		add(name+": read by", cluster.ReadBy)
		add(name+": problem", cluster.Problem)
	}
	add("resource.exclusions", res.Run.ArgoCD.Exclusions)
	add("resource.inclusions", res.Run.ArgoCD.Inclusions)
	for _, warning := range res.Warnings {
		add("Warning", warning)
	}
	for _, limit := range present.Limits() {
		add("Limit of this report", limit)
	}
	add("About the sheet Controls", present.ControlsNote)

	type fact = present.Fact
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" && f.Time.IsZero() })
	return newSheet("Run details", facts, []column[fact]{
		{"Detail", func(f *fact) cell { return text(f.Name) }},
		{"Value (times in UTC)", func(f *fact) cell {
			if f.Text == "" {
				return moment(f.Time)
			}
			return text(f.Text)
		}},
	})
}

func listingsSheet(res *result.Result) sheet {
	type listing struct {
		cluster string
		result.KindListing
	}
	var listings []listing
	for _, cluster := range res.Run.Clusters {
		for _, kind := range cluster.Kinds {
			listings = append(listings, listing{present.Cluster(cluster), kind})
		}
	}
	return newSheet("Kinds listed", listings, []column[listing]{
		{"Cluster", func(l *listing) cell { return text(l.cluster) }},
		{"Group", func(l *listing) cell { return text(l.Group) }},
		{"Kind", func(l *listing) cell { return text(l.Kind) }},
		{"Objects", func(l *listing) cell { return number(l.Count) }},
		{"Resource version", func(l *listing) cell { return text(l.ResourceVersion) }},
	})
}

func controlsSheet() sheet {
	type control = present.Control
	return newSheet("Controls", present.Controls(), []column[control]{
		{"Framework", func(c *control) cell { return text(c.Framework) }},
		{"Direct support", func(c *control) cell { return text(c.Direct) }},
		{"Secondary support", func(c *control) cell { return text(c.Secondary) }},
	})
}
