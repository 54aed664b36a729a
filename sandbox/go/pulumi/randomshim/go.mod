module github.com/terraform-providers/terraform-provider-random/randomshim

go 1.26
