use crate::support::check;

#[test]
fn timestamps_are_formatted_added_and_compared() {
    check(
        r#"
        formatdate("EEEE D MMM YY, H:mm aa ZZZ 'o''clock'", "2024-02-29T00:05:09Z") ==> "Thursday 29 Feb 24, 12:05 am UTC o'clock"
        formatdate("YYYY-MM-DD hh:m:s Z ZZZZ", "0999-12-01T13:05:09.9-00:30") ==> "0999-12-01 13:5:9 -00:30 -0030"
        formatdate("YYY", "2024-01-01T00:00:00Z") ==> error at `"YYY"`
        formatdate("D", "2023-02-29T00:00:00Z") ==> error at `"2023-02-29T00:00:00Z"`
        timeadd("2024-02-28T23:00:00.5+02:00", "1.5h500ms") ==> "2024-02-29T00:30:01+02:00"
        timeadd("2024-01-01T00:00:00+00:00", "-1ns") ==> "2023-12-31T23:59:59Z"
        timeadd("9999-12-31T23:00:00Z", "1h") ==> "10000-01-01T00:00:00Z"
        timeadd("2024-01-01T00:00:00Z", "1d") ==> error at `"1d"`
        timeadd("2024-01-01T00:00:00Z", "2562048h") ==> error at `"2562048h"`
        timeadd("2024-01-01T1:00:00Z", "0") ==> error at `"2024-01-01T1:00:00Z"`
        timecmp("2000-01-01T1:00:00+02:00", "1999-12-31T23:00:00Z") ==> 0
        timecmp("2024-01-01T00:00:00Z", "2024-01-01T00:00:00.1Z") ==> -1
        [length(timestamp()), timecmp(timestamp(), "2020-01-01T00:00:00Z")] ==> [20, 1]
        plantimestamp() ==> unknown(string)
        "#,
    );
}
