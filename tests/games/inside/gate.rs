// Nothing on its screen leads to its bug.
use std::io::{stdin, stdout, Write};

fn main() {
    let rope: Vec<u8> = Vec::new();
    loop {
        print!("> ");
        stdout().flush().unwrap();
        let mut line = String::new();
        stdin().read_line(&mut line).unwrap();
        match line.trim() {
            "plugh" => println!("{}", rope[line.len()]),
            _ if line.len() > 1000000 => {
                println!("A giant.");
            }
            _ => println!("What?"),
        }
    }
}
