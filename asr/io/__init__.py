"""Reading lines, tables and subtitles, and writing all or nothing."""
