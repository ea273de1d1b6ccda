"""Model-written texts that the patterns were fitted to. `invent` fills the parts in guillemets."""

DEVELOPMENT = {
    "e-mail": """«~~~~.~~~~@example.com»
메일은 «~~~~##@naver.com»입니다
«~~~~ at ~~~~~ dot com»
«~~~~~ @ gmail.com»
<«~~~+~~@mail.~~~~.co.uk»>
«~~~~~골뱅이naver.com»으로
mailto:«~~~~_~~~@~~~~~.io»?subject=hi
(«~.~~~~~##@~~~~.ac.kr»)로 회신
E-MAIL:«JOHN.~~~~@EXAMPLE.NET»;
«~~~~~{at}~~~~~.org»
«~~~~~ at outlook.com»
«~~~~##@daum.net»이랑
«rené.~~~~@~~~~~.fr»,
«~~~~~ 앳 지메일 닷컴»
«~~~~@~~~~~.museum»!
you can write to «~~~~~.~~~~##@yahoo.co.uk», thanks
login is «~~~~~~19##@hotmail.com» and it won't work
From: Pat <«~~~~-~~~~~@~~~~~~.de»>
«~~~~~~@gmail,com»
«~~~~~~@gmial.con»
«~~~~~ (at) web (dot) de»
«~~~~~##@ icloud.com»
my email's «~~~~~ dot ~~~~ at gmail dot com»
아이디 «~~~~~####@hanmail.net»인데요
이멜 «~~~~~##@네이버»로 보내주세요
«~~~~~## 골뱅이 네이버 점 컴»
네이버 메일 «~~~~~####»로 보내주세요
pls cc «~~~~~_~~~@~~~~~~.com.au» on this
receipt goes to «~~~~~ AT ~~~~~ DOT org»
contact=«~~~~.~~~%40~~~~~.net»&lang=en
«~~~~~(at)~~~~~(dot)co(dot)uk»
it's «~~~~ underscore ~~~ at yahoo dot com»
"replyTo":"«~~~~+bills@~~~~~.app»"
«~~~~~##@gmail» is the one I use
«~~~~~ @ ~~~~~~ . com»
회사 메일 «~~.~~~@~~~~~.co.kr»로 부탁드려요
«~~~~~## 골뱅이 다음 점 넷»입니다
«~~~~~@kakao.com»이요
[«~~~~~@~~~~~.edu»](mailto:«~~~~~@~~~~~.edu»)
«~~~~~ [at] proton [dot] me»
e-mail.....«~~~~~~@~~~~.ie»
forward it to «~~~~~.~.~~~~@~~~~~~.gov.uk» instead
Reply-To: <«~~~~##@~~~~~.me»>
«~~~~~ at ~~~~~~ dot co dot nz»
«~~~~~##(at)yahoo.com»
old one was «~~~~_~~##@aol.com», new one is «~~~~@pm.me»
username=«~~~~~@~~~~.dev»&remember=1
«~~~~~ <at> ~~~~~ <dot> edu»
«~~~~~~ @hotmail .com»
'email': '«~~~.~~~~@~~~~~~.com.br»'
이메일주소는«~~~~~##@nate.com»이에요
«~~~~##앳네이버닷컴»
계정 «~~~~~@~~~~.or.kr» 잠겼어요
send the label to «~~~~~~.~~@~~~~~~~.co.za» pls
Cc: «~~~~@~~~~~.org»; «~~~~~@~~~~.net»
«~~~~~ [AT] ~~~~~~ [DOT] de»
«~~~~~## at gmail dot com», all lowercase
my work mail «~_~~~~~~@corp.~~~~~.com» bounces
?user=«~~~~~%40~~~~~.co.uk»
«~~~~~-~~~@~~~~.tech»?
«~~~~~~ at yahoo.com»
메일주소 «~~~~~###@gmail.com»으로 영수증 주세요
«~~~~~## @ naver.com» 입니다
«~~~~~ 골뱅이 한메일 닷넷»
ERROR no such user '«~~~~~@~~~~~.fi»'
«~~~~ . ~~~~~ @ gmail . com»
«~~~~~@@~~~~~.com»
«~~~~~##@gmail..com»
«~~~~~*gmail.com»
«~~~~_at_~~~~~_dot_com»
«~~~~~ATgmailDOTcom»
«~~~~~ (a) ~~~~~.net»
«~~~~~@⏎~~~~~.com»
«~~~~~@gmailcom»
my email is «~~~~~## gmail.com»
«~~~~~ arroba ~~~~~ punto com»
«~~~~ 점 ~~~ 골뱅이 지메일 점 컴»""",
    "phone": """«010-^###-####»입니다
번호는«010^#######»이고
«０１０－２＃＃＃－＃＃＃＃»로
«010 ^### ####» 이에요
«031.^##.####»로
«02^#######»번
«+82-10-^###-####»
«+44 7### ######»
«+49 (0)30 ^#######»
«+33 6 ## ## ## ##»
«+91 9#### #####»
«(^##) ^##-####» ext. 12
«^##-^##-####»
«07### ######»
«04## ### ###»
phone: «^#########»
reach me at «^### ####»
«0044 20 7### ####»
☎«010)^###-####»
H.P:«010-^#######»
«010·^###·####»로
«(+82) 10 ^### ####»
«011-^##-####»였는데
«070-^###-####»에서
«0507-1###-####»
«+82.2.^##.####»
«051 ^## ####»번으로
«+1 (^##) ^##-####»,
«+81-3-^###-####»
«+86 138 #### ####»
«+55 11 9####-####»
«+353 8# ### ####»
«+9715########»
«(0^) ^### ####»
«0171/^######»
«^## ^## ####»
my mobile's «9#### #####»
«6## ### ###» is my cell
text «^##^######» instead
«138########»
«8 (9##) ###-##-##»
«010 - ^### - ####» 여기로 연락주세요
폰번 «010^### ####»요
«010,^###,####»
«010--^###-####»
«O1O-^###-####»
엄마 번호 «010.^###.####»로 바꿔주세요
사무실 «02)^##-####»
«032-^##-####»(집)
«+82 010 ^### ####»
«8210^#######»
my number is «^##-^######»
it's «(^##)^##-####»
Cell - «^##.^##.####»
you can get me on «07### ### ###»
«+44 (0) 7### ######»
«+1-^##-^##-####»x204
«1 ^## ^## ####»
«+61 4## ### ###» (AU)
whatsapp «+234 80# ### ####»
«+91-9#########»
the number on my account is «^##^######»
I changed numbers, it is now «^##^######»
«0176 ^### ####»
«０９０－２＃＃＃－＃＃＃＃»です
it's «four one five, five five five, oh one three two»
«oh seven seven double one two three four five six seven»
«공일공에 이삼사오에 육칠팔구»요
예약 «010^#######»
booking «(^##) ^##-####»
«612 ## ## ##»
«98### #####»
you can have this number «415^######»
M: «04########»
«+52 1 55 #### ####»
«+49 171 ^#######»
«+(44) 20 7946 ####»
«415-555-O132»
my wife's number is «9#########»
best number for me is «^## ^## ####» after 5
ring «0161 ### ####» and ask for me
«+27 82 ### ####» (South Africa)
«+63 917 ### ####»
«+65 9### ####»
Tel./Fax «+48 22 ### ## ##»
«+90 (532) ### ## ##»
«00 49 151 ^#######»
my cell «^#########»
phone_number=«%2B1415^######»
"mobile":"«+447#########»"
leave a voicemail at «(^##) ^##.####»
«five five five, two one two, nine eight seven six»
daytime «020 7### ####», evening «07### ######»
«+7 9## ###-##-##»
«+62 812-####-####»
I can be reached on «021 ### ####»
«087 ### ####» is my Irish mobile
WhatsApp: «+20 10 #### ####»
연락처는 «010 ^###-####»예요
«010-^###-####»번으로 문자 주세요
집전화 «063-^##-####»
«010/^###/####»
«공일공 구팔칠육 오사삼이»로 전화주세요
보호자 «010^#######»
«+82)10-^###-####»
«010ㅡ^###ㅡ####»
뒷번호 말고 전체 «010_^###_####»
hit me up on «^##-^##-####» whenever
Mob «07#########»
«+31 6 ########»
«+46 70-### ## ##»
«+972-5#-###-####»
«+66 8# ### ####» (Thai SIM)
«+92 3## #######»
my landline's «(01632) 96####»
callback requested: «^#########»
caller_id=«+1^##^######»
<tel>«^##-^##-####»</tel>
«011 44 20 7### ####»
«+1 ^## ^## ####» ext 45
«06.##.##.##.##»
you guys have my old number «^## ^######» on file
«zero four one two, three three four, five five six»
could someone phone me, «0### ^## ####»
«+54 9 11 ####-####»
SMS never arrives on «9#########»
«+84 9# ### ## ##»
제 폰 «010 ^### ####» 이구요
전화는 «02 ^### ####»로요
«010-^###-####»(본인)
«010.^###.####»/«010.^###.####»
«영일영 삼사오육 칠팔구공»
휴대폰번호«010^#######»변경
«064)7##-####»
«010 에 ^### 에 ####» 번이요
you can try «^##.^##.####» in the evening
Phone (home): «0113 ### ####»
«+34 6## ## ## ##»
«+39 34# ### ####»
«+41 79 ### ## ##»
«+254 7## ######»
«+64 21 ### ####»
«+852 9### ####»
«+380 67 ### ####»
my contact no «9####-#####»
please update my mobile to «07### ######»
to=«+1^##^######» status=undelivered
"phoneNumber": "«^##^######»"
text me «^## ^##-####»
«1-8##-^##-####» is my direct line
«six one seven, five five five, zero one nine eight»
Ph: «(03) 9### ####»
the driver can ring «08# ### ####» at the gate
«+1(^##)^######»
«0049-30-^#######»
«010-^###-####» 이 번호로 연락 주세요
핸드폰 «010 ^#######»
전번 «010^#######»
사무실 번호는 «031)^##-####»입니다
«공일공-오육칠팔-일이삼사»
«+82 2-^###-####»
«010 -^###- ####»
아버지 연락처 «017-^##-####»
phone«^##^######»
my phnoe is «^##^######»
my phone, which I got last year after the old one broke, is «^##^######»
«^##^######» <- that's my cell
Meine Handynummer lautet «0151^#######»
no. «9#########»
the line «^##^######» has no service
cant get texts on «^##^######»
i want to port «^## ^## ####» over from verizon
my number is «four one five, ^##, ####»
연락처 «공일공 ^### ####»
want to port «^##^######» over from my old carrier
«공일공 #### ####» 이번호 해지할게요""",
    "card": """«4### #### #### ###{L}»
«5^##-####-####-###{L}»로
«4##############{L}»
«37## ###### ####{L}»
카드번호 «9###-####-####-####»
card «4### **** **** ####»
«4###.####.####.###{L}»
cc#«51#############{L}»
«6011 #### #### ###{L}» exp 04/29
«35##-####-####-###{L}»인데요
«４１１１　１１１１　１１１１　１１１１»로
«222# #### #### ###{L}»
«4###/####/####/###{L}»
«62## #### #### #### ##{L}»
«34############{L}»,
paid with «4###-####-####-###{L}» yesterday
«54## #### #### ###{L}» 09/28
mastercard «55#############{L}»
«4###  ####  ####  ###{L}»
«4####### #######{L}»
amex «37##-######-####{L}»
my card is «4### #### #### ###»
신한카드 «4### #### #### ####» 결제 취소요
«53##_####_####_###{L}»
법인카드 «9410-####-****-####»
transaction «4##############{L}» was declined
order «5^## #### #### ###{L}»
ref: «37############{L}»
승인 «4##############{L}»
«4### #### #### ###{L}» «0^/2^» «###»
«4##############{L}»|«0^»|«202^»|«###»
card no «4###-####-####-###{L}», exp «11/2^», cvv «###»
Card expiry date: «0^/202^»
my card expires «March 202^»
the three digits on the back are «###»
security code is «####»
{"exp_month": «1^», "exp_year": «202^», "cvc": "«###»"}
유효기간 «0^/2^» CVC «###»
카드 유효기간은 «2^년 ^월»이고 뒷면 세자리는 «###»입니다
card is «four one one one, one one one one, one one one one, one one one one»
«4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1»
visa «4### #### #### ###{L}» valid thru «0^/2^» code «###»
refund for invoice «4##############{L}»
ticket 4471: «4###-####-####-###{L}»
transaction #«4##############{L}» failed
PAN=«51#############{L}»;EXP=«0^2^»;CVV=«###»
«4### #### #### ###{L}» exp. «0^/2^» cvc «###»
«37## ###### ####{L}», expires «1/2^», CID «####»
Card number: «4##############{L}»⏎Expiration: «0^ / 202^»⏎Security code: «###»
the expiry is «0^/2^» and the cvv is «###»
it's a Discover, «6011-####-####-###{L}»
the 3 digit code is «###»
my visa expires in «June 202^»
«4###⏎####⏎####⏎###{L}»
{"number":"«4##############{L}»","expiry":"«202^-0^»","cvv2":«###»}
카드 «54##-####-####-###{L}» / «0^/2^» / «###»
거래번호 «4##############{L}» 취소해주세요
cvc번호는 «###»이에요
유효기간 «0^월 2^년» 카드예요
«4###,####,####,###{L}»
case 2231 «4### #### #### ###{L}» charged twice
Transaction: «54#############{L}»
payment ref «4##############{L}»
item paid by «37############{L}»
«53## #### #### ###{L}» is the one, it runs out «0^/2^»
«4###-####-####-###{L}», «0^/2^», «###»
Exp: «0^-2^» CVV2: «###»
card ending 4421, expiration «0^/202^»
CVV is «###», sorry
sec code «###»
cardNumber=«4##############{L}»&expDate=«0^2^»&cvc=«###»
my debit card «5^## #### #### ####» got swallowed
«62#############{L}» UnionPay
Visa, Valid Thru «0^/2^»
«4### - #### - #### - ###{L}»
현대카드 «4###-####-####-###{L}» 유효기간 «0^/2^» 비번 앞 두자리 «##»
주문 «5^##-####-####-###{L}» 로 결제했어요
카드 뒤에 숫자 «###» 맞죠
보안코드는 «###»이요
order 88213 «4##############{L}»
tracking «51## #### #### ###{L}» oops that's my card
transaction «6011###########{L}»
receipt «4###-####-####-###{L}»
«4### #### #### ###{L}» «1/2^» «###»
Card: «55## #### #### ###{L}» Exp: «12/2^» CVC: «###»
expiry «0^/202^», security code «###»
the card is good through «0^/2^»
my cvv number is «###»
"card":{"pan":"«4##############{L}»","exp":"«0^/2^»"}
Amex «34## ###### ####{L}» with 4 digit code «####»
«4###–####–####–###{L}»
the long number is «52#############{L}» and it expires «0^/2^»
cvc=«###»
삼성카드 «53##-####-####-###{L}»이고 유효기간 «0^/2^»이에요
결제번호 «4### #### #### ###{L}»
CVC 번호 «###»
카드번호는 «9###  ####  ####  ####»입니다
«4### dash #### dash #### dash ###{L}»
cvv«###»
Kreditkarte «4###############» gültig bis «0^/2^»
use this one «4### #### #### ###{L}» good til «March 2029» code «###»
Meine Kreditkarte «4### #### #### ###{L}», gültig bis «0^/29», wird abgelehnt
use this one «4###/####/####/###{L}» exp «March 2029» ccv «###»
meu cartão «52## #### #### ###{L}» validade «0^/29» foi recusado""",
    "id": """«{B}-1######»입니다
«{B}-6######»
«{B}2######»이요
«{B}-2******»
주민번호 «{B} 1######»
«2103153######»입니다
«^##-^#-^###»
social security number «^########»
passport number is «^########»
여권번호 «M###A####»
운전면허 «11-##-######-##»
NI number «AB######C»
«{B} - 2######»이고
(«{B}-1######»)
외국인등록번호:«{B}5######»
«{B}-1XXXXXX»
«{B}–2######»로
«0#0^1^-4######»
생년월일 «{B} 뒷자리 1######»
SSN#«5## ^# ^###»
ss no «4##^#^###»
my ITIN «9##-7#-^###»
Aadhaar «^### #### ####»
SIN: «^## ### ###»
driver's license «D#######»
passport («¶¶#######»)
홍길동 «{B}-1######» 본인입니다
주민등록번호 : «{B} 2######»
민번 «{B}1######»
«{B}.2######»
아이 주민번호는 «1#0^1^-3######»예요
여권 «M########» 만료됐어요
면허번호 «서울 ##-######-##»
my social is «4## ^# ^###»
SSN - «3##.^#.^###»
last four of my ssn are «^###»
my passport # is «^########»
national insurance number is «JK ## ## ## B»
NHS number: «4## ### ####»
my driving licence number is «SMITH7#####AB9CD»
case «4##-^#-^###»
transaction id «2##-^#-^###»
접수 «{B}-1######»
my ssn ends in «^###»
PAN card «ABCPD####F»
CURP «GOMC{B}HDFRRL0#»
codice fiscale «RSSMRA85T10A562S»
NRIC «S#######D»
my passport no is «k#######»
TFN «^## ### ###»
Medicare number «^### ##### #»
numéro de sécurité sociale «1 85 05 78 ### ### ##»
개인통관고유부호 «P############»
사업자번호 «^##-##-#####»
my drivers license number in Texas is «^#######»
Emirates ID «784-19##-#######-#»
HKID «A######(#)»
{"passportNumber": "«^########»"}
reference «5##-^#-^###» is my social
Social Security #: «3## - ^# - ^###»
soc sec «4##^#^###»
booking «2##-^#-^###»
my NINO is «PX ## ## ## C»
Passport No.: «C#¶¶#####»
I hold passport «E########» from China
DL# «F###-###-##-###-#»
my aadhar is «^###-####-####»
PESEL «{B}#####»
mein Steuer-ID lautet «^# ### ### ###»
CPF «###.###.###-##»
my SIN is «^##-###-###»
tax ID «^#-#######»
"national_id": "«{B}####08#»"
last 4 of social: «^###»
주민번호 앞자리 «{B}» 뒷자리 «2######»
주민등록번호는 «{B}-1######»이구요
여권번호는 «M##¶#####»입니다
운전면허번호 «경기 1#-######-##»
외국인 등록번호 «{B} - 6######»
ticket «3##-^#-^###»
invoice to SSN «4##-^#-^###»
my social security no. is «5##^#^###»
S.S.N. «2## ^# ^###»
ssn=«4##^#^###»&state=TX
passport: «¶¶#######», issued 2019
my UK passport number's «^########»
Driver License No: «S###-####-####»
NI no «NR######A»
Aadhaar no. «^###########»
my DNI is «########Z»
BSN «^########»
my Medicare ID is «1EG4-TE5-MK##»
My Number card «^### #### ####»
IC number «{B}-1#-####»
주민번호«{B}-2######»
«{B} 1######» 제 주민번호예요
상품 가입자 «{B}-1######»
여권 번호가 «M########»인데요
면허 번호는 «1#-##-######-##»
통관번호 «P############»요
order «1##-^#-^###»
transaction: «6#1-^#-^###»
My SSN is «3##^#^###».
social security «2## ^# ^###»
TIN: «9##-8#-^###»
Passport Number: «¶#######»
the passport is «P########», Filipino
license # «W#######»
national insurance «SN ## ## ## D»
my nhs no is «6#########»
NIE «Y#######X»
personnummer «19{B}-####»
my PAN is «BNZPM####K»
"ssn": "«4##-^#-^###»"
green card number «A#########»
주민등록번호 «{B}-1######» 입니다
«{B}-2######» 조회 부탁드립니다
주민 «{B}1######»
여권번호: «S########»
운전면허증 번호 «2#-##-######-##»
외국인등록증 «{B}-5######»
ssn«^##^#^###»
pasport «M########»
passport«A#######»
my passport, the one I renewed in Lisbon last spring, has the number «P#######»
«M########» 이게 제 여권번호예요
Reisepass «C#######»
mi pasaporte es «AA#######»
drivers lic «¶###-####-####»
passport «ZX ######»
nin «^##########»
kyc_check doc_type=passport doc_number=«C¶¶######» result=MISMATCH
renewed my pasport, new number:⏎«P¶#######»
meu CPF é «###.###.###-##», não consigo cadastrar
need to add passport «C########» for the tokyo flight
kyc_check failed {"doc_type":"passport","doc_number":"«K#######»","country":"IN"}
renewed my pasport, old «^########» new «A########»""",
    "account": """«DE{KK} #### #### #### #### ##»
«GB{KK}NWBK##############»
«FR{KK} #### #### #### #### #### ###»
account number «^#######»
sort code «^#-##-##»
국민은행 «######-##-######»
«3333-##-#######» 카카오뱅크
우리 «1002-###-######»
«NL{KK} ABNA #### #### ##»
IBAN:«ES{KK}####################»
«CH{KK} #### #### #### #### #».
«IT{KK} X### #### #### #### #### ###»
routing «0########»
a/c no. «^###########»
농협 «302-####-####-##»로
계좌번호는 «^##-######-##-###»입니다
SC제일 «^##-##-######»
my savings «^#######»
my iban is «BE{KK} #### #### ####»
send it to «GB{KK} BARC #### #### #### ##» please
«AT{KK}################»
Acct #: «^#########»
checking account «00########»
sort code «^# ## ##»
account no «^###-####-##»
BSB «06#-###»
기업 «^##-######-##-###» 홍길동
환불계좌 하나 «^#############»
토스뱅크 «1000-####-####»로 보내주세요
«110 ### ######» 신한이요
IBAN «PT{KK} #### #### #### #### #### #»
«de{KK}##################»
wire it to «^#########», routing «0########»
my bank account is «^#-####-#######-##»
Sort code: «^#-##-##» Account: «^#######»
"accountNumber": "«^###########»"
BSB «0##-###» acc «^########»
카카오뱅크 «3333##^######»로 환불해주세요
새마을금고 «9002-####-####-#»
우리은행 «1002 ### ######» «김태희»
입금계좌: «^##-##-######»
pay into «IE{KK} AIBK #### #### #### ##»
«PL{KK} #### #### #### #### #### ####»
account # «^##########»
ABA «0########», acct «^#######»
my current account is «^#######», sort «^#-##-##»
bank_account: «^###-######-##»
CLABE «0#################»
하나은행 «^##-######-#####»
«3333-##-#######» 카뱅입니다
환불은 농협 «356-####-####-##» 으로요
IBAN: «NO{KK} #### #### ###»
«SE{KK} #### #### #### #### ####» is where the refund should go
my account number's «^########»
routing number «1########» and account number «^#########»
sort code is «^#####»
Acc No. «^### #### ####»
"iban":"«LU{KK}################»"
국민 «^#####-##-######» 으로 입금했어요
케이뱅크 «100-###-######»
계좌 «^############» 기업은행
acct«^#######»
acount no «^#########»
«DE{KK}/####/####/####/####/##»
계좌 «110*###*######»
the account that I want the refund paid into is «^#######»
«^#########» is my checking account
minha conta é «^#######-#»
my chase is «^########»
pay to «^###########» at wells fargo
«^##-######-##-###» 여기로 환불해주세요
sort code «##-##-##» acc no «########»
changed banks, new acount number «####-####-##»
direct debit should come out of «########», my barclays account
transit «#####» bank account «#######» its TD
transit «#####» institution 004 account «#######»""",
    "ip": """«1##.1#.^#.^»
«10.0.^.^#»:443
«2001:db8:¤¤¤¤::¤¤¤»
[«fe80::¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤»]
ip=«2#.1##.^.1##»,
«172.16.^#.0»/24
접속지«211.^#.1##.^#»에서
«::ffff:192.0.2.^#»
«2a0¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤»
«1##[.]^#[.]^#[.]^»
blocked from «8#.1##.^#.2#» again
http://«192.168.^.1##»:8080/admin
client=[«7#.1#.1##.^#»]:51234
아이피가 «121.1##.^#.^#»인데
X-Forwarded-For: «9#.^#.1##.^»,
[«2600:1f1¤:¤¤¤:¤¤¤¤::^»]:443
my ip is «7#.2#.1##.1#»
Failed login from «18#.2#.1##.^#» port 22
«2405:¤¤¤:¤¤¤¤:^::¤¤¤¤» keeps timing out
remote_addr=«10.1#.^#.^»
서버 «172.3#.^.1##»에 접속이 안돼요
whitelist «5#.1##.^#.1##» please
src=«192.168.1#.^#» dst=«10.^.^.^#»
«2a02:¤¤¤¤:¤¤¤:¤¤¤¤::¤¤»
제 IP는 «11#.1##.^#.^»입니다
requests from «3#.1##.^#.^#» are blocked
host «10.1##.^#.1#» unreachable
«2001:4¤¤:¤¤¤¤::¤:¤¤»
접속 IP «22#.1##.^#.^#»
my ip «1## 1## ^# ^#»
ip: «1##,1##,^#,^#»
«1## dot 1## dot ^# dot ^#»
«1##. 1##. ^#. ^#»
아이피 «1##점1##점^#점^#»
«1##-^#-1##-^» is my IP
the old version «1##.^#.1##.^#» is my server
banned for no reason. IP«92.^#.1##.^#»
my ip adress «76 . 1## . ^# . 1##»
pls unban me ip«15#.^#.1##.^#»
patient portal blocks my IP «7# . 1## . ^# . 1##»""",
    "secret": """«sk-§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
«AKIA¶¶¶¶¶¶¶¶¶¶¶¶¶¶¶¶»
Authorization: Bearer «§§§§§§§§§§§§§§§§§§§§§§§§»
«eyJ§§§§§§§§§§§§.eyJ§§§§§§§§§§§§.§§§§§§§§§§§§»
my password is «~~~~~##!»
비번 «~~~~####»인데
api_key=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
https://«~~~~:§§§§§§§§»@example.com/a
my PIN is «####»
인증번호 «######»
«sk-ant-api03-§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
«xoxb-##########-§§§§§§§§§§§§§§§§»
«AIza§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»로
«sk_live_§§§§§§§§§§§§§§§§§§§§§§§§»
{"client_secret": "«§§§§§§§§§§§§§§§§§§§§»"}
export DB_PASSWORD=«§§§§§§§§§§»
X-Api-Key: «¤¤¤¤¤¤¤¤-¤¤¤¤-¤¤¤¤-¤¤¤¤-¤¤¤¤¤¤¤¤¤¤¤¤»
redis://«:§§§§§§§§§§»@cache:6379
패스워드: «~~~~~##@»
I typed «~~~~~####» as my password
the passcode was «######»
curl -u «~~~~:§§§§§§§§»
cvv «###»
my password «~~~~~~20##» doesn't work
pw: «§§§§§§#!»
tried the password «Summer20##!» twice
username jo, pass «~~~~~###»
I changed my password to «~~~~~#§§§» and got locked out
the code you sent me is «######»
my pin number is «####»
비밀번호 «~~~~####!»로 했는데 안돼요
비번은 «####»예요
임시 비밀번호가 «§§§§##§§»라고 왔어요
OPENAI_API_KEY="«sk-proj-§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»"
here is my token «ghp_§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
mongodb+srv://«~~~~~:§§§§§§§§§§»@cluster0.example.net
aws_secret_access_key = «§§§§§§§§§§§§§/§§§§§§§/§§§§§§§§§§§§§§§§#§»
mysql -u root -p«§§§§§§§#»
user: bob pass: «~~~~~~~»
user bob pass «~~~~~~#»
username: jo⏎password: «sunshine»
u: admin p: «§§§§§§#!»
login: jo / «~~~~~##»
my password is «butterfly»
the wifi password is «bluehouse» I think
id/pw: jo/«~~~~####»
아이디 hong 비번 «~~~~~~»
비밀번호를 어제 «~~~~~##!»로 바꿨어요
creds are admin:«§§§§§§#»
sshpass -p '«§§§§§§#»' ssh a
<password>«§§§§§§»</password>
«######» is your verification code
otp «### ###»
my pin is «one two four nine»
공동현관 비번 «####*»
Cookie: session=«§§§§§§§§§§§§§§#§§§§§»
the password I set yesterday was «Tiger##~~»
passphrase: «purple monkey dish washer»
DB_PASS=«§§§§§§§§»
"pass": "«~~~~~##»"
user: alice pass: «§§§§§§§§»
Username - tom, Password - «~~~~~~##»
login=kate pwd=«~~~~~~»
my pw is «dragonfly»
the temp password they gave me was «§§§§-§§§#»
I keep entering «Winter20##» but it says wrong password
new password: «!§§§§§#§»
Password⏎«§§§§§§#§»
my passcode is «####»
I got the text, the code is «######»
2FA code «### ###» isn't accepted
ATM pin «####»
PGPASSWORD=«§§§§§§§§§» psql -h db
Server=db;User Id=sa;Password=«§§§§§§#!»;
authorization: Token «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
my API key is «§§§§§§§§§§#§§§§§§§§§§§§§»
«hf_§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
"refresh_token":"«1//§§§§§§§§§§§§§§§§§§§§§§»"
ftp://«~~~~:§§§§§§»@files.example.org
admin / «P@ssw0rd##» doesn't let me log in
아이디는 kim12 비밀번호는 «~~~~##^^»입니다
비번이 «~~~~~##»였던 것 같아요
인증번호 [«######»] 입력했는데요
통장 비밀번호 «####» 맞나요
와이파이 암호 «~~~~####»
user: dave pass: «~~~~~~~#»
User: m.ross Pass: «§§§§§§§§!»
un: jill pw: «~~~~~~~»
email jo@example.com password «~~~~~~~##»
my password is «~~~~~~~~», why won't it work
the old password was «Fluffy##» and the new one is «Rex!####»
I set the password as «§§§§#§§§§»
pwd:«§§§§§§#»
password = '«§§§§ §§§#»'
"passwd": "«~~~~~~»"
My PIN's «####»
verification code: «###-###»
I entered «######» as the OTP
the sms said my code is «######»
SMTP_PASSWORD: «§§§§§§§§§§#§»
--token «§§§§§§§§§§§§§§#§§§§§§§§§»
«glpat-§§§§§§§§§§§§§§§§§§§§»
x-auth-token: «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
amqp://«~~~~~:§§§§§§§§»@mq:5672
login details are sam / «§§§§§#§§»
비밀번호: «~~~~~###*»
비번 «######» 눌렀는데 안 열려요
ID는 hana22 PW는 «~~~~####»
인증코드 «######» 받았어요
새 비밀번호를 «~~~~!####»으로 설정했어요
user: root pass: «~~~~~~##»
user=ann pass=«§§§§§§§§»
Username: kpatel⏎Pass: «§§§§§§#§»
my login is bob and my password is «~~~~~~~~»
password is «~~~~~#~~»
I tried «Autumn##!» as the password
Temporary password: «§§§§§§#§§§»
the router password is «¶¶¶¶-¶¶¶¶-####»
pw «~~~~~####»
my password used to be «~~~~~~19##»
pin code «######»
my card PIN is «####».
Your one-time code is «######»
it rejects the security code «######» from the email
REDIS_PASSWORD="«§§§§§§§§§§§§»"
apiKey: '«§§§§§§§§§§§#§§§§§§§§§§§§»'
Bearer «§§§§§§§§§§§§#§§§§§§§§§§§§§§§§§»
«github_pat_##§§§§§§§§§§§§§§§§§§§§§§§§§§§»
psql postgresql://«~~~:§§§§§§§»@10.0.0.4/app
secret_key = «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤#»
비밀번호는 «~~~~~~##!»이에요
아이디: minsu 비밀번호: «~~~~~~~»
현관 비밀번호 «####»입니다
인증번호가 «######»인데 틀렸대요
패스워드 «§§§§§§#@» 로 로그인 안됨
my pw«Tiger##x»
my password, which I only changed on Monday, still fails: «Blue!###sky»
비밀번호는 «사랑해####!»예요
비번 «우리집강아지##»
비밀번호 네자리 «####» 입니다
Mein Passwort lautet «Sommer####»
验证码是«######»
the otp that came just now «######»
my pw is «correct horse battery staple»
password is literally «password123»
my password «ilovecats» doesnt work
tried «qwerty12» and «Qwerty12!» as pw
code «######» not working, got it by sms
got «######» on my phone but says invalid code
my key: «§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
Set-Cookie: sid=«§§§§§§§§§§§§§§§§§§§§§§§§»
TWILIO_AUTH=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
pin«####»
lockbox code «####»
비번«####»
문자로 온 번호 «######» 입력했어요
인증 «######»
결제 비밀번호 6자리 «######»
wifi pass is «purple ~~~~~ teapot ##» printer still wont join
2fa backup code «§§§§-§§§§-§§§§» rejected
임시 패스워드«§§§§§§§§§§»받았는데 안먹혀요ㅠ
sim is asking for puk, i typed «########» no luck
portal passwrod: «~~~~~~~~#»
2fa backup code «¤¤¤¤¤-¤¤¤¤¤» doesnt work either
임시비밀번호«§§§§§§§§»로 들어가도 안됨ㅠㅠ
토큰값은 «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤» 입니다 만료된건가요""",
    "name": """my name is «John Smith» and I need help
My name's «Will».
my name is «priya raman» and my card is lost
Hi, I'm «Oluwaseun Adeyemi».
I am «Maria de la Cruz», a customer since May
This is «Sarah» from accounting.
Hello, this is «Thandiwe Mokoena».
hi im «jake»
Name: «Doe, Jane»
Full name: «Ngoc Anh Tran»⏎
{"first_name": "«Tobiasz»", "last_name": "«Wrona»"}
Kind regards,⏎«Ingeborg Lund»⏎
Thanks,⏎«Rashida»⏎
You can call me «Bex».
The booking is under «O'Connell».
name on card: «J. R. HARTLEY»,
It's «Dave» again.
I'm Dr. «Okonkwo».
Hi «Emily», your refund is on its way.
«Marcus Lee», «415-555-0132»
I, «Robert K. Jones», request a refund.
my surname is «van der Berg».
제 이름은 «김민수»입니다
저는 «박지은»이라고 합니다
안녕하세요 «이서연»입니다
이름: «최 준호»
성함은 «남궁민»이에요
«민지»라고 해요
예금주 «홍길동»
받는 사람 «정다은» «010-^###-####»
«강하늘» 드림
«윤서준» 고객님 안녕하세요
내 이름은 «마이클»이야
저 «오세훈»인데요
제 이름은 «김구»예요
예약자명 «한지민»으로 되어 있어요
Hello my name is «Catherine Zeta Morgan» and I'm locked out
my name is «deshawn», i need help
Good morning, «Peter Hollis» here.
I'm «Nguyen Van Long».
I am «Siddharth».
Hey it's «Molly», we spoke earlier.
this is «Kenji Watanabe» calling about my bill
My name is «May» and I have a question.
MY NAME IS «GARY OLDHAM».
my full name is «Anne-Marie O'Sullivan».
Name - «Tomás Ó Briain»⏎
First name: «Li»⏎Last name: «Xiu»⏎
customer_name=«Brigitte Faure»,
Sincerely,⏎Mr. «Howard Blum»⏎
Many thanks⏎«Zofia»⏎
Cheers, «Ollie»⏎
The account is in the name of «Fatoumata Diallo».
People call me «Skip».
name's «Hank».
The reservation is for «Laura Chen», that's me.
I'm «Joe», «Joe Pruitt».
{"name": "«Daniel Okoro»", "age": 41}
my name is «José Ángel Muñoz».
Cardholder: «K MENSAH»⏎
제 이름은 «송하윤»이고 환불 문의드려요
안녕하세요, «배수진»입니다.
저는 «황보라»라고 하는데요
성명: «노태현»
이름 «문재원» 연락처 «010-^###-####»
«임채린»이라고 합니다
수령인은 «조은별»로 해주세요
저 «권나라»예요
나 «준서»야
주문자 «신동혁»입니다
마케팅팀 «류현우» 대리입니다
감사합니다. «안소영» 올림
제 이름 «탁재훈»인데 조회해주세요
Hi there, my name is «Eleanor Whitcombe».
my name is «tyrone jackson» and my order is late
Hello! I'm «Yevgenia».
I am «Mohammed Al-Farsi», account holder.
This is «Greg Tanner» again.
Hi this is «Lupe» from the Denver office.
«Hannah» here, quick question.
My name's «Rose», I bought a rose bush.
my first name is «Kwabena» and my last name is «Asante».
Name: «Wojciech Szczesny»⏎
NAME: «LINDA MCALLISTER»⏎
"fullName": "«Ines Carvalho»"
lastName=«Haddad»&
Best regards,⏎«Dmitri Volkov»⏎
Thank you,⏎«Mei-Ling Chou»⏎
Regards «Tunde».
you can call me «Cat».
It should be under the name «Pemberton».
I'm «Chris O'Dowd», I ordered last week.
hey i'm «sam»
Patient name: «Harold J. Finch»⏎
my name is Mrs «Begum».
Hello, «Angela Moss» speaking.
I'm «Park Ji-sung».
The name on the account is «Theo Vance».
My maiden name was «Kowalczyk».
제 이름은 «정유나»라고 해요
안녕하세요 저는 «고은채»입니다
«서지훈»입니다. 예약 확인 부탁드려요
이름은 «백승호»이고요
성명 «하예린»
저는 «도윤»이에요
예약자 이름 «유재민»
«홍성민» 이름으로 주문했어요
입금자명 «김나래»입니다
받는분: «오미경»
제 이름은 «Daniel Kim»입니다
내 이름 «장우진»인데
고객명: «심은경»
Good afternoon, my name is «Beatrix Holloway».
hello my name is «omar» i have a problem
My name is «Bill» and my bill is too high.
I'm «Ximena Rojas» and I booked for Friday.
Hi! I am «Arjun».
This is «Patricia Gomez», following up.
hi, it's «Niall» from flat 3
«Tom Becker» here.
my name is «Jean-Luc Moreau», spelled with a hyphen
Name: «Abimbola Ogunleye»⏎
Your name: «Sven Åkesson»⏎
Surname: «Fitzgerald»⏎
"customerName": "«Paula Reyes»"
given_name=«Noor»;
Warm regards,⏎«Cordelia Nash»⏎
Thanks!⏎«Mike»⏎
Yours sincerely,⏎«A. P. Rao»⏎
Just call me «Dee».
I booked under the name «Lindqvist».
I go by «Frankie».
My last name is «McDonald».
I am Dr «Helen Cho», a patient of yours.
Passenger name: «SMITH JOHN»⏎
Dear «Victoria», thank you for waiting.
my name is «Li Na».
By the way I'm «Gareth».
제 이름은 «윤도현»입니다
저는 «최수빈»이라고 합니다
안녕하세요 «김하준»이에요
이름 : «박소율»
성함 «전미선»이요
«이도경» 본인입니다
저 «강민재»라고 하는데요
수취인 «남지우»
제 이름은 «하람»이에요
주문자명 «구자현»
«양세찬» 드림
가입자 이름은 «천우희»예요
제 이름이 «석진호»인데 잘못 적혔어요
I AM «JOHN SMITH» AND I WANT A REFUND
THIS IS «MARIA LOPEZ».
my name is «Okafor, Chidi».
Name: «NOVAK, PETRA»⏎
I'm «Omar al-Rashid».
my nmae is «Tobias Krell».
«Lena Vogt» is my name.
저는 «황보 영희»입니다
«김도윤»이 제 이름이에요
its «marcus» again
hi «tina» here my order is missing
«deshawn pruitt» here
name is «Gwen Pickering», order 5521
Name «Ifeoma Nwosu»
i'm «will turner»
my name - «Lotte Jansen»
myself «Rohan Deshpande», from Pune
it's under «Priscilla Oduya», that's me
acct is under «Tom Rasmussen» (me)
look me up, «Celia Branagh»
you can find me under «Hargreaves»
speaking with «Dana Whitlock»? yes that's me
«Dana Whitlock», that's me
thx, «Yolanda»
ta,⏎«Nige»
--⏎«Piotr Zielinski»⏎Sent from my phone
~ «Marisol»
please change my name from «Amy Lau» to «Amy Brightwell»
I go by «Kit» but legal name is «Katherine Doyle»
this is «jamal» from apt 4
this is «Ewa», I wrote yesterday
my name is «Mary-Kate St. John»
user typed: my name is "«Anouk Visser»"
{"user":{"name":"«Ilse Brandvold»","plan":"pro"}}
I'm the patient, «Leticia Amaral»
예약자 «송지효» 본인이에요
«배준혁»으로 예약했는데요 제가요
감사합니다⏎«윤아름»
- «조민석» -
제 이름 «김 민 수» 입니다
제 이름이 «이지안»인데 «이지한»으로 나와요
고객 «임나연»입니당
안녕하세요~ «노을»이라고 해요
영문명 «KIM MINSU»
제 이름은 «스즈키 하루카»입니다
the reservation is under my name, «Nguyen Thi Hanh»
you spelled my name wrong its «Annelise van der Horst»
my nmae is «omar el-khatib» can u look me up
thanks for the help - «Bettina Kroll»
저 «최민겸»인데요 환불 언제돼요
this is «Rajiv Menon», my card got swallowed by the atm
the booking is under my name, «Yuki Hamasaki»
my nmae is «carla benedetti»
i got married and my name is now «Hannah Lindqvist-Park», how do i update
any update on my refill? - «Wei Ling Teo»
본인 «남궁민재» 맞습니다
제 영문이름 «OH SEUNGMIN»으로 고쳐주세요""",
    "birth date": """DOB: «0^/1#/19##»
my date of birth is «1# March 19##»
I was born on «July ^th, 19##»
d.o.b. «1#.0^.19##»
{"birthDate": "«19##-0^-1#»"}
my birthday is «the third of May»
born «^/^/8#»
my son was born on the «2nd of June 201#»
Date of birth (DD/MM/YYYY): «2^/0^/19##»
dob «0^1#19##»
«1#-Jan-19##» is my birthday
생년월일 «{B}»
생년월일은 «19##년 ^월 1#일»입니다
«9#년 ^월 ^일»생이에요
제 생일은 «^월 2^일»이에요
생년월일: «19##.0^.1#»
저는 «19##년 ^월 ^일»에 태어났어요
Date of Birth: «September 1#, 19##»
dob is «1#/0^/19##»
I was born «1# Feb 19##» in Leeds
my birthdate's «0^-2^-19##»
D.O.B «2^ Oct 8#»
birth_date=«19##0^1#»
Born: «19##-11-0^»
my daughter's date of birth is «^/1#/201#»
for verification, my birthday is «Dec ^th 19##»
I'm 34, born on the «21st of April, 19##»
"dob":"«19##/0^/2^»"
b-day «^/1#»
생년월일 «19##0^1#»입니다
«19##년 1월 2^일»생입니다
생일이 «0^월 1#일»인데 쿠폰이 안 와요
생년월일(6자리): «{B}»
아이 생년월일은 «201#-0^-1#»이에요
«8#.0^.1#» 생
DOB «0^-1#-19##»
Date of birth - «^ August 19##»
my dob's «2^/0^/8#»
I was born on «0^/2^/19##».
birthday: «April 1#»
i was born «may ^ 19##»
date_of_birth: «19##-12-0^»
Birth Date «1#.0^.19##»
my wife's birthday is «Nov 2^, 19##»
my date of birth is the «1#th of January 19##»
<dob>«19##-0^-2^»</dob>
DoB: «0^JAN19##»
생년월일은 «{B}»이에요
생년월일 «19##/0^/1#»
«19##년 1월 1#일» 출생
제 생일 «19##.0^.2^»입니다
저 «8#년 ^월 2^일»생인데요
생일은 음력 «^월 1#일»이에요
Date of birth: «0^/0^/19##»
DOB is «March ^, 19##»
my birth date is «19##-0^-1#»
I was born on «1# October 19##».
d.o.b: «^-^-8#»
My birthday's on «August 1#th».
born on «0^.0^.19##» in Hamburg
"dateOfBirth": "«19##-10-1#»"
dob=«19##0^2^»
my son's DOB is «1# Jun 201#»
Birthdate: «Jan. ^, 19##»
my bday is «1#/0^»
생년월일: «19##-0^-1#»
생년월일 «{B}» 이고요
제 생일은 «19##년 ^월 ^일»입니다
«{B}»생입니다
어머니 생년월일은 «5#년 ^월 1#일»이에요
생일 «^/1#»이에요
dob«0^1#19##»
date of brith «1#/0^/19##»
my date of birth, as it is shown on my licence, is «^ May 19##»
«0^/1#/19##» <- my dob
생년월일 알려드릴게요 «{B}»
im 34 (born «May ^ 1990»)
he was born on «2019-0^-1#», can he fly free
my DOB on file is wrong. should be «0^/1#/19##»
bithday «0^.1#.19##»
turning 40, b. «1#/0^/1985»
my birthday's actually «March the ^th, 19##»
제 생일이 «19##-0^-1#»인데 «19##-0^-2^»로 되어있어요
my birthdate is wrong in the app, should be «Oct 2^ 200#»
date of brith «1# Sept '8#»
you have my birthdate as «0^/11/1990» but its «11/0^/1990»
date of brith: «sept ^th, 197#»
adding a lap infant, she was born «Nov 1# 2024»""",
    "address": """I live at «^## Maple Avenue, Springfield, IL 6####».
«^# Baker Street, London NW1 6XE»
ship it to «^## elm st apt 4b, austin tx 78###»
«Flat 2, 1# Rosemary Close, Leeds LS# 4AB»
«1### N. Lincoln Blvd., Suite 2##»
«^# Oak Drive»
«^## W 4^th St, New York, NY 100##»
«PO Box ^###»
«Hauptstraße ^#, 10### Berlin»
«^# rue de la Paix, 750## Paris»
«Calle Mayor ^#, 280## Madrid»
«^/1# Smith Rd, Carlton VIC 3###»
Address:⏎«^## King St W⏎Toronto, ON M5V 2T6»
my address is «^# Kingsway»
«1## Teheran-ro, Gangnam-gu, Seoul»
«서울특별시 강남구 테헤란로 1##»
«경기도 성남시 분당구 판교역로 2##, 10^동 ^0^호»로 보내주세요
«부산 해운대구 우동 1###-^»
주소는 «월드컵북로 ^#길 1#» 입니다
«래미안아파트 10^동 1#0^호»
«마포구 연남동 2##-1# ^층»
«대전 유성구 대학로 ^# (궁동)»
«제주시 애월읍 하귀리 1##번지»
My address is «^### Sunset Blvd, Los Angeles, CA 900##».
deliver to «^# Wellington Road, Manchester M1# 5TP»
I just moved to «^## Birchwood Ln».
we're at «^# harbour view, cork»
«Unit ^, ^# George Street, Sydney NSW 2000»
Billing address: «^### County Road 1#, Tyler, TX 757##»
«^## 5th Ave Apt 1#C»
send the card to «^#B Church Lane, Little Waltham, Chelmsford, CM3 3LX» please
"street": "«^### Old Mill Rd»"
«^## Rue Saint-Denis, Montréal, QC H2X 3K8»
«Keizersgracht ^##, 1015 CJ Amsterdam»
«Blk ^## Ang Mo Kio Ave 3» #«0^-1##»
«^### NE 1^th Street» #«2##, Bellevue WA»
i live on «^## pine street»
«P.O. Box ^##, Helena, MT 596##»
«Via Garibaldi ^#, 101## Torino»
«서울시 송파구 올림픽로 ^## 1#층»
배송지: «인천광역시 연수구 송도과학로 ^#, 10^동 1#0^호»
«경남 창원시 성산구 중앙대로 ^##번길 ^»
«관악구 봉천동 16##-^ ^0^호»에 살아요
«한빛마을 ^0^동 ^0^호»로 와주세요
«세종특별자치시 한누리대로 ^###»
주소 «강원도 춘천시 동면 만천리 ^##-^»
«수원시 영통구 광교로 1## (이의동)»입니다
Ship to: «^### Lakeview Dr, Madison, WI 537##»
I'm at «^# Victoria Street, Edinburgh EH1 2JW».
my new address is «^## Cedar Court, Apt ^, Raleigh NC 276##»
it was left at «^## Hawthorne Way» by mistake
«1# Acacia Gardens, Bristol BS# 8QT»
«^### S Michigan Ave, Chicago»
address «^## main st, boise id 837##»
We live at «^#A Station Road».
«Apartment 1#, ^# Pearse Street, Dublin 2»
"address1": "«^## Willow Creek Pkwy»"
«^# Queen St, Auckland 1010»
«Lindenallee ^#, 50### Köln»
«Rua Augusta ^##, São Paulo»
«^## MG Road, Bengaluru 560001»
can you deliver to «^### Highway 9, Boulder Creek»?
«서울 마포구 양화로 ^#, ^0^호»
«대구광역시 수성구 달구벌대로 2###»
«경기 고양시 일산동구 중앙로 1### 호수아파트 10^동 ^0^호»
집 주소는 «서초구 반포동 ^#-^»입니다
«광주 북구 용봉로 ^#»로 배송해 주세요
«도산대로 ^#길 1#» 2층이요
«충북 청주시 흥덕구 가경동 1###번지»
«푸르지오 10^동 1#0^호» 사는데요
My address is «^## Juniper Street, Portland, OR 972##».
please send it to «^# Mill Lane, Oxford OX# 0AB»
«^### E Camelback Rd Ste ^##, Phoenix, AZ 850##»
I live at «^# Orchard Close».
the parcel went to «^## Park Avenue» instead
Delivery address: «Flat ^, ^# Albion Road, London N16 9PH»
moved to «^### riverside drive apt ^» last month
«^## Collins Street, Melbourne VIC 3000»
«^## Yonge St, Toronto, ON M4Y 1Z3»
street_address: «^### Meadowbrook Circle»
«Bahnhofstr. ^#, 80### München»
«^# avenue Victor Hugo, 69### Lyon»
«P.O. Box ^###, Dallas TX 752##»
pick me up at «^## Ocean Blvd»
our house is «^# The Crescent, York»
«서울특별시 종로구 세종대로 1##»
«부산광역시 부산진구 서면로 ^#, ^층»
주소: «경기도 용인시 수지구 풍덕천동 1###»
«울산 남구 삼산로 ^##번길 1#»로 보내주세요
«은평구 불광동 ^##-1# 현대빌라 ^0^호»
«전북 전주시 완산구 홍산로 2##»에 삽니다
«자이아파트 11^동 ^0^호»예요
«(06236) 서울 강남구 역삼로 1##»
«^## el camino real palo alto ca 94301»
my address is «^# kingsmead»
adress: «^## Tamarack»
deliver to «^# Foxglove Chase»
come to «^# fernleigh gardens»
«^### Avenida de la Playa, La Jolla»
«^## N Main, Wichita KS»
«House ^#, Street ^, Sector F-7, Islamabad»
im at «^## elm»
addr «^##MainSt»
«twelve Baker Street» is my address
deliver to «^## maple dr springfield» pls
my home «^#/^ Sukhumvit Soi 11, Bangkok»
«^# Long Acre, London» is where i live
«^## Bay St Toronto»
«대구 달서구 월배로 ^## 월배아이파크 1차 10^동 ^0^호»
addy is «^### Camino Del Sol Unit ^, Tucson AZ»
send the replacement to my mums, «^# the paddocks, norwich nr^ ^hd»
home adress: «Plot ^#, ^th Cross, Indiranagar, Bengaluru 5600##»
my adress is «1### NE 1#th Ter Miami FL»
statements still going to my old place «^#A Kingsway, Hove»
nurse visit at my moms house «^## Camino del Sol, Tucson» side door
«^## broadway apt 1#f brooklyn ny» thats my home address""",
}

DEVELOPMENT_HARMLESS = """«202#/0^/1#»
«2024년 ^월 1#일 1#:3#»
«2025-0^-1#T1#:2#:3#.###Z»
«£^,###.##»
«^##,###,###원»
«€ ^## ###,##»
«^#000000» won
app «^.#.##»
Windows «10.0.19###.####»
driver «3#.0.1#.1##»
order «^#########»
order no. «^##-#######-#######»
my parcel «1Z¶¶¶¶¶¶##########»
tracking number «9400 #### #### #### #### ##»
«INV-202#-######»
주문번호 «2024031#-#######»
운송장 «^###-####-####»
택배 «^###########»
«¶¶¶-####-¶¶»
ISBN «979-11-####-###-#»
«880##########»
error «0x8007¤¤¤¤»
commit «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
«3#.######, 12#.######»
ZIP «^####-####»
payment «^#########»
I am happy with it.
I'm Canadian and I'm Very Upset.
This is Tuesday, right?
This is Amazon Prime, isn't it?
It's Black Friday.
my name is spelled wrong on the card
My name is not on the list.
I need to change my name to match my passport.
Product name: Blue Widget
{"name": "search_orders"}
Hi Team, thanks.
Thanks, Will do.
Call me back tomorrow.
I'm Gold tier.
Who is John Smith?
First name is required.
Best regards,⏎Customer Support
저는 학생입니다
저는 한국인입니다
저는 정회원인데요
제 이름은 어떻게 바꾸나요
이름이 뭐예요
상품 이름: 무선청소기
이건 이미지입니다
배송 진행중입니다
저는 임산부예요
감사하다고 합니다
불가라고 합니다
Einstein was born on 14 March 1879.
Obama was born on August 4, 1961.
The birthday sale ends 03/05/2025.
세종대왕은 1397년 5월 15일에 태어났다
생일 쿠폰은 3월 5일까지예요
1990년생도 신청되나요
the 5 Star Drive is great
a 2 TB Hard Drive
it's a 10 minute drive
3 Way Switch
I was on Oxford Street.
The 2008 Wall Street crash
I have 2 cards on the way
top 10 road trips
카드로 3 번 결제했어요
서울 강남구 맛집
지하철로 20분
서울에서 버스로 2시간
종로 3가 근처
2호선 강남역 3번 출구
coupon expires 12/27
my password is incorrect
the password is case sensitive
my password is too short
The user can pass the test.
boarding pass ABC1234
user tests pass quickly
error code 4031
PIN is blocked after 3 tries
one two three four five six seven eight nine
my passport expires 2027-03-01
the license is GPL-3.0
order «^###############»
IMEI «35############{L}»
the number of users is 1250000
I am unable to log in
I'm Not Sure what happened.
I am Muslim, is the food halal?
I'm Premium Plus, do I get free delivery?
Hi, I'm New here.
Hello, this is Urgent.
This is Ridiculous.
This is Windows 11.
It's Monday again.
It's Apple Pay that fails.
Hi, this is regarding my refund.
I am Looking for a charger.
I'm Type 1 diabetic.
my name is misspelled
My name was changed last year.
the name is too long for the field
What name is on the account?
Last name cannot be empty.
File name: Annual Report
Name: Monthly Budget
{"name": "Premium Plan", "price": 12}
service.name=checkout
Hello World
Dear Sir or Madam,
Thanks, Great service!
Thank you⏎Sent from my iPhone
Please call me ASAP.
Call me Monday.
It is under Settings.
Does Mark Zuckerberg own Instagram?
Will May be a busy month?
From: Billing Department
Regarding Order Status
Good morning, Any update?
Cheers, That worked.
저는 직장인입니다
저는 신규 고객인데요
저는 초보예요
전 괜찮아요
저는 주부입니다
나는 배고파
제 이름이 잘못 나와요
이름을 변경하고 싶어요
파일 이름은 보고서입니다
예금주가 다르다고 나와요
받는 사람 주소를 바꾸고 싶어요
안녕하세요 문의입니다
이건 한정판입니다
정기권이에요
선생님 감사합니다
사장님 계세요
품절이라고 합니다
수령인 변경 가능한가요
이순신 장군은 누구인가요
저는 외국인이에요
오류가 계속 발생중입니다
저는 서울이에요
주문자 정보가 없어요
Shakespeare was born on 23 April 1564.
When was Lincoln born?
The company was founded on «0^/1#/200#».
My order was placed on «202#-0^-1#».
I need it for a birthday on Friday.
The birthday party is on March 12.
Date of birth must be DD/MM/YYYY.
Customers born before 01/01/1960 get a discount.
appointment on «1#/0^/202#» at 3pm
My birthday gift arrived 12/03/2024.
«202#년 ^월 1#일»에 주문했어요
생일 선물 «^월 1#일»까지 도착하나요
생년월일 입력이 안 돼요
«202#.0^.1#» 생산 제품
학생 할인 «^월 1#일»까지
the 4 Wheel Drive model
Samsung 1 TB Portable Drive
a 2 Way Radio
Is the 7 Day Trail pass valid?
I waited 20 minutes on the road
The Sesame Street 50 box set
Is there a branch on Fifth Avenue?
I walked 3 blocks down Main Street
we have 2 high street stores
take 2 tablets the usual way
Level 3 Circuit Court ruling
in 1st place
5 Star Plaza reviews
I paid 40 at Central Park
Route 66 road trip
my address is wrong
my address is the same as before
The 12 Days Of Christmas
iPhone 15 Pro Max View cover
강남대로 막히나요
서울 마포구 날씨 알려줘
자동으로 3 번 재시도
현금으로 5000 결제했어요
배송비 별도로 3000 인가요
부산 해운대구 호텔 2박
운동 30 분 했어요
배터리 80 이하로 충전
주소 변경은 앱으로 1 분이면 되나요
경부고속도로 100km 지점
1호선 시청역
The offer expires 0«^/2^».
Best before «0^/202^».
My subscription expires «0^/1#/202#».
exp 500 points to level up
The card fee is «^##» a year
my card was charged «^##.##» on «0^/1#»
쿠폰 유효기간 «202#.0^.1#»
I forgot my password yesterday
My password is not accepted.
The password was reset at 10:45.
password must contain 1 number
Password: required
Is my password secure?
I changed my password to something longer
The password reset link gives error 0x8004
My PIN was blocked
I entered the pin 3 times
pin 13 on the Arduino
promo code «SAVE^#»
zip code «^####»
status code 503
area code 415
the season pass is «^##» dollars
user guide pass rate
tests pass: 128, fail: 0
login page / dashboard2
token limit is 128000
비밀번호를 5회 틀렸어요
비밀번호 변경 방법
인증번호가 안 와요
비밀번호는 영문 포함 8자 이상
order #«^########»
Order «1##-#######-#######» hasn't shipped
tracking «^###########»
transaction «^###########» is pending
transaction id «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
invoice «202#-####»
confirmation number «^#########»
reference «^###-####-####»
serial «¶¶¶¶¶¶¶¶¶¶¶¶»
part no «^##-###-###»
RMA «^#######»
flight «BA^###» at «1#:3#»
UPC «0###########»
EAN «40###########»
ISBN «978-#-###-#####-#»
timestamp «17########»
request «¤¤¤¤¤¤¤¤-¤¤¤¤-4¤¤¤-a¤¤¤-¤¤¤¤¤¤¤¤¤¤¤¤»
firmware «^.#.1#.1##»
Chrome «12#.0.^###.1##»
population «^# ### ###»
«^,###,###» views
lat «4#.#####» lon «-7#.#####»
«+^#.#»% year on year
scores were «^# ^# ^# ^#»
dimensions «^##x^##x^##» mm
CVE-«202#-#####»
RFC «^###»
ISO «^####:201#»
PO «45########»
account balance «^#####.##»
my account was opened in «201#»
the phone costs «^###»
I called «^» times on «1#/0^»
phone model «SM-A^##F»
support hours «0^:00-1^:00»
license fee «^#####» won
passport renewal takes 6 weeks
주문번호 «202#0^1#######»
송장번호 «^###########»
«^##,###»원 입금했어요
계좌 잔액 «^######»원
고객센터 «15##-####»
상품코드 «¶¶-######»
버전 «^.#.#.##»
사업자 등록은 어떻게 하나요
일이삼사 순서대로
이사 일이 많아요
one or two or three days
room «^##», floor «^»
@support see above
meet at noon.com maybe
npm i lodash@«^.1#.2#»
git@github is down
see section «^.#.#.#»
MAC «¤¤:¤¤:¤¤:¤¤:¤¤:¤¤»
ratio «1#:^:^»
sha256 «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
the number of rows is «^########»
step «^» of «1#»
«^###-^###» kcal
case «^#######»
employee count «^####»
error «^###-####»
«202#-202#» season
lot «¶######»
gift wrap for 2 items
I am at work until 6
This is the 3rd time
Welcome Back Offer
Sorry, Wrong chat.
I'm OK with that
저는 반대입니다
제 번호가 바뀌었어요
내 이름으로 된 카드가 몇 개야
I am still waiting for a reply.
I'm Australian, can I apply?
I am Not Happy.
I'm Done with this company.
Hi, I'm having trouble.
Hello, this is Unacceptable.
This is Microsoft Teams.
It's Christmas next week.
It is Out Of Stock.
this is Step 3 of the guide
I'm Level 40 in the game.
I am Self-Employed.
my name is missing from the ticket
my name appears twice
How do I change my last name?
The display name is too short.
Company name: Northwind Traders
Plan name: Family Max
{"name": "get_weather", "arguments": {}}
table name is Orders
Hi Support,
Hello Again
Thanks, Much appreciated.
Regards to the team.
Call me Later.
Who was Marie Curie?
Is Taylor Swift on tour?
Tell me about George Washington.
Bill is overdue.
May I get a refund?
Click here, then Save.
From: Accounts Payable
Customer: Where is my parcel?
Dear Valued Customer,
Good evening, Need help with returns.
저는 대학생입니다
저는 회사원이에요
저는 프리랜서인데요
저는 세입자입니다
전 처음이에요
저 지금 급해요
제 이름으로 가입된 게 있나요
이름이 틀렸어요
이름 변경은 어디서 하나요
성함을 입력하라고 나와요
가게 이름은 행복식당입니다
안녕하세요 질문입니다
고객님 안녕하세요
기사님 언제 오세요
배송중입니다
정상가입니다
무료라고 합니다
김치찌개예요
예약자 변경하고 싶어요
유관순은 언제 태어났나요
이번 주 금요일입니다
신제품인데 고장났어요
Mozart was born on 27 January 1756.
Queen Elizabeth was born on 21 April 1926.
What date of birth format do you accept?
I ordered a birthday cake for June 5.
The birthday voucher expired on 03/04/2024.
My card was issued on «0^/1#/202#».
Delivery is due «1# March 202#».
The policy started «202#-0^-0^».
newborn sizes ship 12/05/2024
anyone born after 1 January 2005 needs ID
«202#년 ^월 ^일» 출발 항공권
생일 이벤트는 «^월 2^일»에 끝나요
«^월 1#일» 생방송 다시보기
생년월일을 잘못 입력했어요
오류 발생 «202#.0^.1#»
a 500 GB Solid State Drive
the 3 Speed Drive unit
All 4 Way Stop signs
a 2 hour walk
Wall Street fell 300 points
Is the Regent Street store open?
I parked 2 streets away
I came 2nd place
there are 3 ways to pay
a 6 lane highway
Is 5 Guys near the park?
2 Night Park Hopper ticket
Chapter 7 Bankruptcy Court
I need 1 more place
the address field rejects my postcode
My address changed in 2021.
IP address: unknown
email address is required
강남역 근처 주차장
서울 종로구 관광지 추천
택시로 15 분 걸려요
포인트로 2000 결제
기본으로 3 개 들어있어요
경기도 수원시 인구는 120만
테헤란로 교통 상황
자리 2 개 남았나요
배송은 보통 이틀로 2 일 걸려요
3호차 12번 좌석
The trial expires in 14 days.
Gift voucher valid until «0^/202^».
The domain expires «202^-0^-1#».
my card expired last month
card limit is «^###»
my card was declined on «0^/2^»
Where is the CVV on my card?
유효기간이 지났어요
카드 한도 «^##»만원
My password expired.
The password is wrong again.
my password was stolen
Password reset email never came
password length: 12
How strong should my password be?
I can't log in on my iPhone14Pro
Login fails with error AUTH_401
My password manager is Bitwarden
The PIN is 4 digits long.
my pin doesn't work
discount code «¶¶¶¶##»
the error code is «^###»
HS code «^###.##»
country code 44
Did my application pass review?
Day pass: «^#» euros
user count: «^##», pass rate: «^#»%
the token costs 0.002
secret menu items
비밀번호를 잊어버렸어요
비번 3번 틀리면 어떻게 되나요
인증번호 6자리가 안 와요
보안 업데이트 «202#»
order «^##-^######»
my order number is «^#########»
order id «¶¶##-####-####»
Tracking: «1Z¶¶¶¶¶¶##########»
tracking no «JD#############»
transaction «^#######» failed
transaction amount «^###.##»
invoice #«^#####»
booking ref «¶¶¶¶¶¶»
claim «CL-202#-#####»
S/N «¶¶#########»
SKU «^#####-###»
barcode «50###########»
ASIN «B0¶¶¶¶¶¶¶¶»
train «^###» at «1#:1#»
created_at=«17###########»
trace_id=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
version «1#.^.#.^##»
iOS «1#.#.#»
«$^,###,###.##» in revenue
«^#.###,##» EUR
«-3#.####, 15#.####»
up «+^##» this week
«^###» x «^###» pixels
pages «^##-^##»
KB«5######»
DOI «10.1###/j.~~~~.202#.0#.0##»
balance is «^,###.##» on my account
my account has «^###» points
phone battery «^###» mAh
call centre opens at «0^:30»
I was on the phone for «^#» minutes
mobile plan «^#» GB
my passport is 10 years old
license count: «^##»
the number 42 bus
the serial number is «^#########»
주문번호는 «^###########»입니다
운송장번호 «^###-####-####»
«^,###,###»원 송금하려고요
계좌 이체 한도 «^###»만원
대표번호 «16##-####»
모델명 «¶¶-¶###¶»
«202#-0^-1# 1#:2#:3#»에 결제
전화 «^»번 했는데 안 받아요
삼사일 걸리나요
오이 이십 개 주세요
two or three items
one, two, three, go
seat «^#A», gate «B^#»
follow @acme_support
available at store.example.org
pip install numpy==«1.2#.#»
clause «^.^.^»
color #«¤¤¤¤¤¤»
uptime «^#:1#:2#»
«^###» steps today
PID «^####» exited
port «^###» is closed
HTTP 404 at /api/v2/users/«^####»
Q3 «202#» results
I am on the Pro plan
It's Fine now.
Welcome To Doryang
Sorry, Typo.
나는 몰라요
저는 찬성입니다
제 주소가 안 보여요
I am trying to cancel.
I'm Irish and live abroad.
I am So Confused.
I'm Sorry to bother you.
Hi, I'm interested in the blue one.
Hello, this is Important.
This is Google Chrome on a Mac.
It's Saturday tomorrow.
It is Pending since noon.
This is Plan B.
I'm Diamond status.
I am Retired.
my name is incorrect on the invoice
my name isn't showing
Can I use a nickname?
The first name field is greyed out.
Brand name: Acme
Project name: Apollo
{"name": "lookup_invoice"}
hostname=web01
Hi Everyone,
Hey Siri, set a timer
Thanks, Problem solved.
With regards to Shipping, any news?
Call me when it ships.
Who wrote Jane Eyre?
Is Michael Jordan retired?
Summarise the Lewis Carroll chapter.
Grace period is 30 days.
Mark it as read.
We are here, waiting.
From: No Reply
Guest: 2 adults
Dear Hiring Manager,
Morning, Quick question.
저는 개인사업자입니다
저는 간호사예요
저는 보호자인데요
저는 기존 회원입니다
전 상관없어요
저 환불하고 싶어요
제 이름이 두 번 나와요
이름 검색이 안 돼요
이름은 필수인가요
성명란이 비어 있어요
강아지 이름 추천해줘
안녕하세요 반갑습니다
상담원님 계신가요
팀장님 결재가 필요해요
확인중입니다
최저가입니다
안된다고 합니다
오리지널이에요
수령인 정보 수정
안중근 의사는 누구인가요
다음 주 월요일입니다
정품인데 인식이 안 돼요
Darwin was born on 12 February 1809.
Messi was born on 24 June 1987.
Why do you need my date of birth?
It's a birthday present, needed by May 3.
Birthday discounts run until 31/12/2025.
I opened the account on «0^/1#/201#».
The flight is on «1# July 202#».
Statement date: «202#-0^-2^»
Melbourne store opens 01/02/2025
children born in 2020 are eligible
«202#년 ^월 1#일»까지 반품 가능
생일 축하 메시지 써줘
«^월 2^일» 학생회 모임
생년월일 수정하고 싶어요
위생 점검 «202#.0^.2^»
a 64 GB Flash Drive
the 18 Volt Impact Drive kit
a 4 Way Splitter
a 15 min walk from here
Downing Street said no
Which stores are on Bond Street?
it is 3 roads down
she took 3rd place
2 ways to reset
the 8 lane pool
Are 2 dogs allowed in the park?
3 Day Trail Running camp
Title 11 District Court
give me 1 good place to eat
the address lookup is broken
My address has not changed.
Address: same as billing
MAC address is 48 bits
홍대입구역 9번 출구
대전 서구 병원 추천
비행기로 3 시간
쿠폰으로 1000 할인
세트로 2 개 주세요
부산 인구는 330만
올림픽대로 정체
거리 5 km
주소 입력 오류로 2 번 실패
7호선 5번 칸
The link expires in 10 minutes.
Promo valid through «0^/2^».
Warranty expiry «202^-0^-1#»
my card expires soon
the card has «^##» left on it
card arrived on «0^/1#»
What is a CVC?
유효기간 연장 되나요
카드 할부 «^»개월
My password stopped working.
The password is too weak.
my password is saved in the browser
Password hint please
password attempts: 3
Can a password have spaces?
I can't sign in on Windows11
Login returns HTTP500
The password field is empty
The PIN should be 6 digits.
pin it to the top
referral code «¶¶¶¶¶¶»
the exit code is «1##»
postal code «^####»
dialling code 49
Will my bag pass security?
Ski pass: «^##» francs
users: «^##», passed: «^#»
each token is 4 bytes
the secret is patience
비밀번호가 기억이 안 나요
비번 초기화 부탁드려요
인증번호 재전송 3회
보안 등급 «^»
order «^####-^####»
Order no «^##########»
order «¶¶¶-#######»
tracking id «TBA############»
shipment «^#########» is late
transaction «^#########» was reversed
transaction fee «^.##»
invoice «INV-^#####»
PNR «¶¶¶¶¶¶»
ticket «^######»
serial no. «¶¶¶-¶¶¶-####»
item «^##.###.##»
GTIN «0#############»
model «XR-^###»
bus «^##» at «0^:4#»
epoch «16########»
span_id=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
build «^.#.####.#»
Android «1#.#»
«£^##,###» mortgage
«^.###.###» visitors
«5#.####, -0.####»
«+^.#» degrees
«^##» x «^##» cm
verses «^-1#»
JIRA-«^###»
arXiv «2#0^.#####»
the account fee is «^#.##»
my account is «^» years old
phone storage «^##» GB
I called at «1#:3#»
the mobile app shows «^###» steps
text size «1#»
my passport has 32 pages
licence renewal costs «^#» pounds
platform number 9
the model number is «^######»
주문번호 «^#########» 취소
등기번호 «^############»
«^#,###»원 이체했는데요
통장에 «^##»만원 있어요
콜센터 «18##-####»
품번 «¶¶¶####»
«202#.0^.1# 1#:3#» 주문
문자 «^»통 왔어요
이삼일 안에 오나요
사이사이 공간
four or five days
ready, one two three
row «^#», seat «^#»
ping @here please
docs at help.example.com
image: nginx@sha256:«¤¤¤¤¤¤¤¤¤¤¤¤»
article «^.^.^»
rgb(«1##», «1##», «1##»)
lap time «^:2#.###»
«^#,###» miles on the clock
job «^#######» finished
listening on :«8###»
GET /orders/«^######» 200
FY«202#» budget
I am in the queue
It's Broken again.
Welcome Bonus missing
Sorry, Mistake.
나는 괜찮아
저는 만족입니다
제 주소를 바꿀래요
it listens on 127.0.0.1:8080
netmask 255.255.255.0
open 192.168.0.1 in a browser
set DNS to 8.8.8.8 or 1.1.1.1
bind 0.0.0.0
1.234.120.200 visitors
12.150.200.100원
Expiry date: «0^/202^» is on the lid
exp «0^/2^» on the bottle
password manager 1Password
I keep my password in 1Password
is the password hashed with SHA256?
my password expires every 90days
the PIN was changed in 2023
does the phone have 256GB
send it to 3 people
I live in 2 places
I am Livid
I'm Back
this is Bank of America right
Thanks Again
Thanks, Customer Service
thanks - Very Helpful
im at work
im at 50 percent battery
I'm at gate 12
its broken again
its me again
order 2 large pizzas to my house
send it to 2 different addresses
my address has 2 lines
I moved to 5G last month
the address is 40 characters max
ship to 48 states?
name is required
name your price
name: Build and Test
Flight to Paris - Business Class
shoes - Nike Air
error - Invalid Request
new user here, hi
first timer here, help
long time customer here.
본인 인증 안돼요
본인 확인 맞습니다
감사합니다⏎수고하세요
저 진짜요
안녕하세요 문의인데요
안녕하세요 임차인입니다
안녕하세요 신입생입니다
저는 이용객인데요
저는 정규직입니다
저는 장애인입니다
저 한국어요
영문 이름 어떻게 바꿔요
the code is 404
code 500 not working
status code 40001 not working
the password is saved in Chrome
my password keeps failing
password reset emails never arrive 24 hours later
my pin arrived in 2024
PIN pad model VX520
the key is in the lockbox
1700000000
«1#########» rows exported
I am tired of repeating myself
is 1Password supported
server listening on 127.0.0.1:3000
subnet mask should be 255.255.255.0 right
bind 0.0.0.0:8080 address already in use
are phone lines open 0900-1700
I am Using Safari on a MacBook Air
상품 이름은 한아름 선물세트예요
mi pedido «#########» no ha llegado
commande «##########» livrée le 12/03/2025 mais incomplète
注文番号«###-#######»はいつ届きますか
my ticket number for this chat is «#######», any news
uses: actions/checkout@v4
2025-03-04 11:22:33.456 INFO worker started pid=48213
pipeline id «##########» stuck in queued
2025-02-18 14:03:22 결제 실패 code=4012
mi pedido «########» no ha llegado"""
