// The same for syntax, of which a parser reports only the first.
/[\p{L}--[a-z]]/v.test("a");
